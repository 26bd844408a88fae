// Runs graphql-http's audit against the URL given, and prints what didn't pass.
import { auditServer } from "graphql-http";

const results = await auditServer({ url: process.argv[2] });
const failed = results.filter((result) => result.status !== "ok").map(({ name, reason }) => `${name}: ${reason}`);
console.log(JSON.stringify({ musts: results.filter(({ name }) => name.startsWith("MUST")).length, failed }));
