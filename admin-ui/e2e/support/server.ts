// Runs the real server from the checkout's virtual environment, on an empty data folder.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const HARDWON = resolve(import.meta.dirname, "../../../.venv/bin/hardwon");

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

export class Server {
  url = "";
  /** Everything that it has printed. */
  output = "";
  private process?: ChildProcess;
  private readonly folder = mkdtempSync(join(tmpdir(), "hardwon-e2e-"));
  private readonly env: NodeJS.ProcessEnv;

  constructor(settings: Record<string, string> = {}) {
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("HARDWON_"))),
      // Not the browser's zone, so that a time without its offset would show.
      TZ: "Asia/Shanghai",
      HARDWON_DATA_DIR: this.folder,
      HARDWON_EMBEDDING_MODEL: "off",
      HARDWON_RATE_LIMIT: "0",
      ...settings,
    };
  }

  /** After `stop`, starts it again on the same port and data. */
  async start(...options: string[]) {
    this.url ||= `http://127.0.0.1:${await freePort()}`;
    const child = spawn(HARDWON, ["serve", "--port", new URL(this.url).port, ...options], { env: this.env });
    this.process = child;
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        this.output += text;
      });
    while (!(await fetch(`${this.url}/readyz`).catch(() => undefined))?.ok) {
      if (child.exitCode !== null) throw new Error(`The server stopped:\n${this.output}`);
      await sleep(100);
    }
    return this;
  }

  async stop() {
    if (this.process?.exitCode === null && this.process.kill()) await once(this.process, "exit");
    this.process = undefined;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  /** Runs a `hardwon` command on its data, and returns what it printed. */
  async cli(...args: string[]) {
    return (await promisify(execFile)(HARDWON, args, { env: this.env })).stdout;
  }
}
