"""Stands in for `gh api --include`, and for GitHub behind it, over the JSON file that FAKE_GITHUB
names. It knows only the requests that the jobs need, and keeps GitHub's limits on pages and bodies.
test_github.py holds what it prints against the real gh.

The file's `faults` are used up in order, each by the next request with its `method`. One has a
`status`, and may have a `message`, `headers`, and `works` if the request is carried out anyway.
"""

import fcntl
import json
import os
import sys
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "owner/project"
BOT = "github-actions[bot]"
TOKEN = "the-jobs-token"


class RefusalError(Exception):
    pass


def page(items, query):
    size = min(int(query.get("per_page", 30)), 100)
    start = (int(query.get("page", 1)) - 1) * size
    return items[start : start + size]


def find(items, key, value):
    for item in items:
        if str(item[key]) == value:
            return item
    raise RefusalError(404, "Not Found")


def add(items, key, fields):
    items.append(fields | {key: 1000 + len(items), "user": {"login": BOT}})
    return items[-1]


def answer(state, method, path, query, fields):
    match method, path:
        case "GET", ["pulls" | "issues" as kind]:
            return page([item for item in state[kind] if item["state"] == "open"], query)
        case "GET", ["pulls", number]:
            return find(state["pulls"], "number", number)
        case "GET", ["issues", number, "comments"]:
            return page([item for item in state["comments"] if item["on"] == int(number)], query)
        case "POST", ["issues", number, "comments"]:
            return add(state["comments"], "id", fields | {"on": int(number)})
        case "POST", ["issues"] if fields["title"]:
            return add(state["issues"], "number", fields | {"state": "open"})
        case "PATCH", ["issues", "comments", number]:
            item = find(state["comments"], "id", number)
        case "PATCH", ["issues", number]:
            item = find(state["issues"], "number", number)
        case _:
            raise RefusalError(404, "Not Found")
    item.update(fields)
    return item


def respond(state, method, address, fields):
    """GitHub's status, headers and body."""
    state["calls"].append(method)
    faults = state.get("faults", [])
    fault = faults.pop(0) if faults and faults[0]["method"] == method else None
    parts = urlsplit(address)
    path = parts.path.split(f"repos/{REPOSITORY}/")[-1].split("/")
    try:
        if len(fields.get("body", "")) > 65536:
            raise RefusalError(422, "Validation Failed")
        if not fault or fault.get("works"):
            body = answer(state, method, path, dict(parse_qsl(parts.query)), fields)
        if fault:
            raise RefusalError(fault["status"], fault.get("message", "Server Error"))
        status = 201 if method == "POST" else 200
    except RefusalError as refusal:
        status, body = refusal.args[0], {"message": refusal.args[1]}
    text = json.dumps(body)
    headers = {"Content-Length": len(text), "Content-Type": "application/json; charset=utf-8"}
    return status, headers | (fault or {}).get("headers", {}), text


def download(tag, *options):
    """`gh release download`. The releases are folders beside the JSON file."""
    given = dict(zip(options[::2], options[1::2], strict=True))
    assert given.keys() == {"--repo", "--pattern", "--output"} and given["--output"] == "-"
    folder = os.path.dirname(os.environ["FAKE_GITHUB"])
    asset = f"{folder}/releases/{given['--repo']}/{tag}/{given['--pattern']}"
    if not os.path.exists(asset):
        sys.exit("release not found")
    with open(asset, "rb") as file:
        sys.stdout.buffer.write(file.read())


def main(*words):
    if words[:2] == ("release", "download"):
        return download(*words[2:])
    command, (method, address, *rest) = words[:3], words[3:]
    assert command == ("api", "--include", "--method") and rest in ([], ["--input", "-"]), words
    host = os.environ.get("GH_HOST", "github.com")
    names = ("GH", "GITHUB") if host == "github.com" else ("GH_ENTERPRISE", "GITHUB_ENTERPRISE")
    if not any(os.environ.get(f"{name}_TOKEN") == TOKEN for name in names):
        print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
        sys.exit(4)
    with open(os.environ["FAKE_GITHUB"], "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        state = json.load(file)
        assert host == state["host"], f"asked {host}"
        status, headers, text = respond(
            state, method, address, json.load(sys.stdin) if rest else {}
        )
        file.seek(0)
        file.truncate()
        json.dump(state, file)
    if status == 0:
        sys.exit(f"error connecting to {host}")
    colour = "\x1b[1m" if os.environ.get("CLICOLOR_FORCE", "0") != "0" else ""
    print(f"HTTP/1.1 {status} {HTTPStatus(status).phrase}")
    for name, value in sorted(headers.items()):
        print(f"{colour}{name}: {value}", end="\r\n")
    print(f"\r\n{colour}{text}", end="")
    if status >= 400:
        sys.exit(f"gh: {json.loads(text)['message']} (HTTP {status})")


if __name__ == "__main__":
    main(*sys.argv[1:])
