"""A server that makes pages up as they are asked for, optionally after a delay.

python benchmarks/endless.py PAGES DELAY_SECONDS
"""

import asyncio
import random
import sys

from rig import PORT

LINKS = 110
_WORDS = ["".join(random.Random(seed).choices("aeioulnrstdm", k=3 + seed % 6)) for seed in range(5000)]
_PARAGRAPHS = [f"<p>{' '.join(random.Random(seed).choices(_WORDS, k=150))}</p>" for seed in range(2000)]
_MENU = "".join(f'<li><a href="/{number}">Section {number}</a></li>' for number in range(1, 66))


def page(number: int, pages: int) -> bytes:
    """About 27 KB. Each page leads to the next ten of a tree, so that all are reached."""
    chance = random.Random(number)
    onward = [child for child in range(number * 10 + 1, number * 10 + 11) if child < pages]
    onward += chance.choices(range(1, pages), k=LINKS - 65 - len(onward))
    links = "".join(f'<li><a href="/{target}">Article {target}</a></li>' for target in onward)
    return f"""<!doctype html><html lang="en"><head><title>Article number {number}</title>
<meta name="description" content="All about {number}"><meta name="viewport" content="width=device-width"></head>
<body><nav><ul>{_MENU}</ul></nav><main><h1>Article {number}</h1>{"".join(chance.choices(_PARAGRAPHS, k=22))}</main>
<aside><ul>{links}</ul></aside></body></html>""".encode()


class Connection(asyncio.Protocol):
    def __init__(self, pages: int, delay: float) -> None:
        self._pages, self._delay = pages, delay

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time() + self._delay
        path = data.split(b" ", 2)[1][1:] or b"0"
        body = page(int(path), self._pages) if path.isdigit() and int(path) < self._pages else b""
        head = f"HTTP/1.1 {200 if body else 404} -\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
        loop.call_at(due, self._transport.write, head.encode() + body)


async def serve(pages: int, delay: float) -> None:
    server = await asyncio.get_running_loop().create_server(lambda: Connection(pages, delay), "127.0.0.1", PORT)
    print("ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2])))
