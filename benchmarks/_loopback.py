"""The lightest of HTTP and WebSocket clients, since they share two cores with the servers that they measure."""

import asyncio
import json
from typing import Any, Self


class Connection:
    def __init__(self, port: int) -> None:
        self.port = port

    async def __aenter__(self) -> Self:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    async def __aexit__(self, *error: object) -> None:
        self.writer.close()

    async def request(self, path: str, data: Any = None, extra: str = "") -> tuple[int, dict[str, str], bytes]:
        body = b"" if data is None else json.dumps(data).encode()
        head = f"{'GET' if data is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n{extra}"
        self.writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        status, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        if "transfer-encoding" not in headers:
            return int(status.split()[1]), headers, await self.reader.readexactly(int(headers.get("content-length", 0)))
        content = b""
        while chunk := (await self.reader.readexactly(int(await self.reader.readline(), 16) + 2))[:-2]:
            content += chunk
        return int(status.split()[1]), headers, content

    async def post(self, path: str, data: Any) -> Any:
        status, _, content = await self.request(path, data)
        assert status == 200, (status, content[:500])
        return json.loads(content)

    async def upgrade(self, path: str) -> None:
        headers = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        status, _, _ = await self.request(path, extra=f"{headers}Sec-WebSocket-Key: {'A' * 22}==\r\n")
        assert status == 101, status

    async def exchange(self, data: Any) -> Any:
        """One short text frame each way. The mask is all zeros, which leaves the payload as it is."""
        payload = json.dumps(data).encode()
        self.writer.write(bytes([0x81, 0x80 | len(payload), 0, 0, 0, 0]) + payload)
        while True:
            kind, length = await self.reader.readexactly(2)
            payload = await self.reader.readexactly(length)
            if kind == 0x81:
                return json.loads(payload)
            self.writer.write(bytes([0x8A, 0x80 | length, 0, 0, 0, 0]) + payload)  # A ping's pong.
