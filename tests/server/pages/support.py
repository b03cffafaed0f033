import json

JSON = {"Content-Type": "application/json"}
ORDERS = {"config": {"retention.ms": 3_600_000, "segment.ms": 300_000}, "producer": {"rate": 1}}


def scenario(folder, **fields):
    """Unless told otherwise, two groups keep up with a topic that keeps an hour."""
    groups = {name: {"topics": ["orders"]} for name in ("billing", "shipping")}
    text = {"version": 1, "history": "2h", "topics": {"orders": ORDERS}, "groups": groups, **fields}
    (path := folder / "scenario.yaml").write_text(json.dumps(text))
    return path


def post(server, control, headers=JSON, **body):
    """The status, and the reason for a refusal."""
    status, _, answer = server.request(f"/ui/demo/{control}", "POST", json.dumps(body).encode(), headers)
    return status, json.loads(answer)["refused"]


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def row_of(page, group):
    return page.locator("tbody tr").filter(has=page.get_by_text(group, exact=True))


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
