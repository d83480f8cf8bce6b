"""The one HTTP client, with its pacing, its address guard and robots.txt."""

from linkproof.net.addresses import Network
from linkproof.net.client import Client
from linkproof.net.future import Future, start
from linkproof.net.messages import Failure, Hop, Read, Request, Response

__all__ = ["Client", "Failure", "Future", "Hop", "Network", "Read", "Request", "Response", "start"]
