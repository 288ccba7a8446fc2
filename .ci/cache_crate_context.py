"""Fill roc-validator's cache, named by the argument, so that it can run with --offline.

It needs the JSON-LD context of RO-Crate 1.1, which rocrate 0.13 ships.
"""

import json
import sys
from importlib.resources import files

import requests
from requests_cache import CachedRequest, CachedResponse, CachedSession

CONTEXT = "https://w3id.org/ro/crate/1.1/context"

content = (files("rocrate") / "data" / "ro-crate.jsonld").read_bytes()
if json.loads(content)["@id"] != CONTEXT:
    sys.exit("This release of rocrate ships another context.")
request = CachedRequest.from_request(requests.Request("GET", CONTEXT).prepare())
response = CachedResponse(
    content=content,
    status_code=200,
    url=CONTEXT,
    headers={"Content-Type": "application/ld+json"},
    request=request,
)
cache = CachedSession(sys.argv[1], backend="sqlite").cache
cache.responses[cache.create_key(request, verify=True)] = response
