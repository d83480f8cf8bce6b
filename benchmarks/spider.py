"""The Scrapy spider that the audit is timed against. It follows links and extracts five fields; it judges nothing."""

from collections.abc import Iterator
from typing import Any, ClassVar

from scrapy import Spider
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor


class Fields(Spider):
    name = "fields"
    custom_settings: ClassVar = {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, url: str, links: str) -> None:
        super().__init__(start_urls=[url])
        self.root, self.seen = url, {url}
        self.extractor = LinkExtractor() if links == "LinkExtractor" else None

    def parse(self, response: Response) -> Iterator[Any]:
        if not isinstance(response, HtmlResponse):
            return
        yield {
            "url": response.url,
            "title": response.xpath("//title/text()").get(),
            "description": response.xpath("//meta[@name='description']/@content").get(),
            "h1": response.xpath("string(//h1)").get(),
            "canonical": response.xpath("//link[@rel='canonical']/@href").get(),
            "robots": response.xpath("//meta[@name='robots']/@content").get(),
        }
        # Leaving repeats to Scrapy's own filter would make it several times slower.
        for url in self.links(response):
            if url.startswith(self.root) and url not in self.seen:
                self.seen.add(url)
                yield response.follow(url)

    def links(self, response: HtmlResponse) -> Iterator[str]:
        if self.extractor:
            return (link.url.partition("#")[0] for link in self.extractor.extract_links(response))
        return (response.urljoin(href).partition("#")[0] for href in response.xpath("//a/@href").getall())
