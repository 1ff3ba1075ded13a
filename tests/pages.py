"""Reading the pages that tests write."""

import base64
import gzip
import re


def read_page_contents(path):
    """Return the page's text, with its compressed blocks decoded."""
    text = path.read_text()
    payloads = re.findall(r'application/octet-stream"[^>]*>([^<]*)', text)
    return text + "".join(gzip.decompress(base64.b64decode(payload)).decode() for payload in payloads)
