"""Stands in for `gh api`, over the JSON file that FAKE_GITHUB names. It knows only the requests
that the jobs need, and keeps GitHub's limits on pages and bodies."""

import fcntl
import json
import os
import sys
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "owner/project"
BOT = "github-actions[bot]"


def page(items, query):
    size = min(int(query.get("per_page", 30)), 100)
    start = (int(query.get("page", 1)) - 1) * size
    return items[start : start + size]


def find(items, key, value):
    found = [item for item in items if str(item[key]) == value]
    return found[0] if found else sys.exit("gh: Not Found (HTTP 404)")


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
            sys.exit("gh: Not Found (HTTP 404)")
    item.update(fields)
    return item


def main(command, flag, method, address, *rest):
    assert (command, flag) == ("api", "--method") and rest in ((), ("--input", "-")), sys.argv
    fields = json.load(sys.stdin) if rest else {}
    if len(fields.get("body", "")) > 65536:
        sys.exit("gh: Validation Failed (HTTP 422)")
    parts = urlsplit(address)
    path = parts.path.removeprefix(f"repos/{REPOSITORY}/").split("/")
    with open(os.environ["FAKE_GITHUB"], "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        state = json.load(file)
        state["calls"].append(method)
        print(json.dumps(answer(state, method, path, dict(parse_qsl(parts.query)), fields)))
        file.seek(0)
        file.truncate()
        json.dump(state, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
