"""Times calls. The peers' own Pythons import this too, so it uses only the standard library."""

import http.client
import json
import statistics
import time

# A call returns this when it did not do the work, as when the policy refuses a drawn text.
SKIPPED = object()


def sample(call, prepare=lambda: None, *, most=200, least=10, seconds=1.0):
    """Milliseconds for each `call(prepare())`, after one that warms up. `prepare` is not timed."""
    call(prepare())
    times, deadline = [], time.perf_counter() + seconds
    for tries in range(1, most + 1):
        given = prepare()
        start = time.perf_counter()
        if call(given) is not SKIPPED:
            times.append(since(start))
        if tries >= least and time.perf_counter() > deadline:
            break
    assert len(times) >= tries / 2, "most of the calls were refused"
    return times


def median(call, prepare=lambda: None, **limits):
    return statistics.median(sample(call, prepare, **limits))


def once(call):
    start = time.perf_counter()
    call()
    return since(start)


def since(start):
    return (time.perf_counter() - start) * 1000


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


class Connection:
    """The same plain HTTP client for every server, on one kept connection."""

    def __init__(self, url, headers=None):
        self._http = http.client.HTTPConnection(url.removeprefix("http://"), timeout=300)
        self._headers = {"Content-Type": "application/json"} | (headers or {})

    def send(self, path, body=None):
        self._http.request("POST" if body else "GET", path, body and json.dumps(body).encode(), self._headers)
        response = self._http.getresponse()
        content = response.read()
        assert response.status == 200, content[:1000]
        return json.loads(content)

    def graphql(self, request):
        answer = self.send("/graphql", request)
        assert "errors" not in answer, answer
        (result,) = answer["data"].values()
        if isinstance(result, dict) and (errors := result.get("userErrors")):
            assert errors[0]["code"] == "SIMILAR_EXISTS", errors
            return SKIPPED
        return result

    def close(self):
        self._http.close()
