"""Runs a program in a network namespace whose only way out is to the loopback ports that a test names.

Run as a script, this is the part inside: it listens on those ports, hands the sockets out, and becomes the program.
"""

import contextlib
import fcntl
import functools
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading

UNSHARE = ["unshare", "--map-root-user", "--net"]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


@functools.cache
def can_go_offline():
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def run_offline(command, ports, timeout=120, **options):
    ours, theirs = socket.socketpair()
    inside = [*UNSHARE, sys.executable, "-I", __file__, str(theirs.fileno()), ",".join(map(str, ports)), *command]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with ours, subprocess.Popen(inside, pass_fds=[theirs.fileno()], text=True, **pipes, **options) as process:
        theirs.close()
        listeners = [socket.socket(fileno=fd) for fd in socket.recv_fds(ours, 1, len(ports))[1]]
        for listener in listeners:
            threading.Thread(target=relay, args=[listener], daemon=True).start()
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        finally:
            process.kill()
    # The listeners stay open: an upload that the program left in the background may still need them.
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def relay(listener):
    while True:
        inner, _ = listener.accept()
        try:
            outer = socket.create_connection(listener.getsockname())
        except OSError:
            inner.close()
            continue
        threading.Thread(target=join, args=[inner, outer], daemon=True).start()


def join(inner, outer):
    with inner, outer:
        answers = threading.Thread(target=pump, args=[outer, inner], daemon=True)
        answers.start()
        pump(inner, outer)
        answers.join()


def pump(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    channel, ports, *command = sys.argv[1:]
    with socket.socket(fileno=int(channel)) as way_out:
        with socket.socket() as probe:
            fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports.split(",")]
        socket.send_fds(way_out, [b"."], [listener.fileno() for listener in listeners])
    os.execvp(command[0], command)
