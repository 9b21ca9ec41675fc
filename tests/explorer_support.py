"""What the tests of the explorer share: a plain client, and an index of hostile words."""

import html
import http.client
import re
from urllib.parse import urlencode

from corpora import conllu, event

# These keep Chromium off the network.
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
SCRIPT = "<script>window.hacked=1</script>"
IMAGE = "\"'><img/src=x/onerror=window.hacked=1>"
HOSTILE = [SCRIPT, IMAGE, "{{7*7}}", "=sum(1)", "-1", "a&b", "o'clock", "**", "$(id)"]


def hostile_corpus():
    """Each hostile word is a patient of `see`, and an agent of `cut`."""
    plain = {f"word{number}": word for number, word in enumerate(HOSTILE)}
    events = [event(a, "see", word) for word in plain for a in ("dog", "cat", "dog")]
    events += [event(word, "cut", p) for word in plain for p in ("bread", "meat")]
    return re.sub(r"word\d", lambda found: plain[found[0]], conllu(*events))


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()
        self.html = self.body.decode(errors="replace")
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    def links(self, path):
        """The address and the text of each link to a path."""
        found = re.findall(rf'<a [^>]*href="({path}\?[^"]*)"[^>]*>([^<]*)</a>', self.html)
        return [(html.unescape(address), html.unescape(text)) for address, text in found]

    def commands(self):
        return list(map(html.unescape, re.findall(r'"command">\s*<code>([^<]*)', self.html)))


class Client:
    """Talks HTTP to a real server, with its token as a cookie."""

    def __init__(self, server):
        self.port, self.token = server.port, server.url.partition("token=")[2]
        self.cookie = {"Cookie": f"themafit-{self.port}={self.token}"}

    def send(self, method, address, headers, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request(method, address, body, headers)
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def get(self, path, parameters=None, **more):
        query = urlencode({**(parameters or {}), **more}, doseq=True)
        return self.send("GET", f"{path}?{query}" if query else path, self.cookie)

    def upload(self, content, name="sheet.csv"):
        start = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        headers = self.cookie | {"Content-Type": "multipart/form-data; boundary=cut"}
        return self.send("POST", "/stimuli", headers, start.encode() + content + b"\r\n--cut--\r\n")

    def sheet(self, text):
        """Upload a sheet, and return the parameters that name it."""
        content = text if isinstance(text, bytes) else text.encode()
        digest = re.search(r"sheet=(\w+)", self.upload(content).headers["Location"])[1]
        return {"sheet": digest, "name": "sheet.csv"}
