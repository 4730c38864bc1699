"""Commands that only read: their tables, their JSON, their help and their exit codes."""

import json
import re
import subprocess

import pytest
from cli_support import assert_fails, into_closed_pipe, json_of, on_terminal, text_of, width, words

from rig.loopback import free_port
from rig.serve import API_KEY

COMMANDS = [
    *("demo", "serve", "probe", "restore", "completions", "status", "sellers", "schedules", "crawl", "runs"),
    *("products", "events", "agents", "pause", "resume", "webhook", "backup", "destinations", "keys"),
    *("offers", "reservations", "purchases", "readers"),
]
# The command, the route whose reply its JSON is, and something that its table shows.
READS = [
    ("sellers", "/v1/sellers", "shop 마이샵 본점 ACTIVE full 6 ACTIVE COMPLETED"),
    ("sellers list", "/v1/sellers", "SELLER NAME STATUS"),
    ("sellers show shop", "/v1/sellers/shop", "Name 마이샵 본점"),
    ("sellers removals shop", "/v1/sellers/shop/removals", "No removal is held."),
    ("schedules show shop", "/v1/sellers/shop/schedule", "rate(1 day)"),
    ("runs list shop", "/v1/sellers/shop/runs", "{run} shop FULL COMPLETED 13 13 0"),
    ("runs list shop --limit 1", "/v1/sellers/shop/runs?limit=1", "{run}"),
    ("runs show {run}", "/v1/runs/{run}", "Status COMPLETED Tasks 13 Ended 13 Failed 0"),
    ("runs tasks {run}", "/v1/runs/{run}/tasks", "COMPLETED 0 -"),
    ("runs tasks {run} --status FAILED", "/v1/runs/{run}/tasks?status=FAILED", "No such tasks."),
    ("runs daily", "/v1/stats/daily", "100.0"),
    ("products list shop", "/v1/sellers/shop/products", "899,000 no 2"),
    ("products list shop --limit 2", "/v1/sellers/shop/products?limit=2", "Plain coat"),
    ("products show {item}", "/v1/products/{item}", "OPTION COLOUR SIZE STOCK"),
    ("products history {item}", "/v1/products/{item}/events", "{item} 2 price 1,545,600 → 899,000 COMPLETED"),
    ("events", "/v1/events", "1 created COMPLETED"),
    ("events --seller shop --limit 1", "/v1/events?sellerId=shop&limit=1", "{event}"),
    ("events list --from 2020-01-05", "/v1/events", "{event}"),
    ("events --to 2020-01-05T12:00:00+09:00", "/v1/events?to=2020-01-05T03:00:00Z", "No such events."),
    ("events --status FAILED", "/v1/events?status=FAILED", "No such events."),
    ("events show {event}", "/v1/events/{event}", "Change price 1,545,600 → 899,000"),
    ("events --type PRODUCT_UPDATED --seller shop", "/v1/events?type=PRODUCT_UPDATED&sellerId=shop", "{event}"),
    ("events --on priceDrop,soldOut", "/v1/events?on=priceDrop,soldOut", "{event}"),
    ("destinations", "/v1/destinations", "default webhook"),
    ("destinations list", "/v1/destinations", "UP"),
    ("destinations show default", "/v1/destinations/default", "Name default"),
    ("destinations deliveries default", "/v1/destinations/default/deliveries", "{event}"),
    ("destinations deliveries default --status FAILED", "/v1/destinations/default/deliveries?status=FAILED", "No "),
    ("agents", "/v1/agents", "50 ACTIVE 100"),
    ("agents stats", "/v1/agents/stats", "Agents 50 Available 50"),
]


@pytest.mark.parametrize(("command", "route", "shown"), READS, ids=[read[0] for read in READS])
def test_a_read_gives_a_table_or_the_apis_json(shop, command, route, shown):
    arguments, reply = command.format(**shop.ids).split(), shop.crawler.get(route.format(**shop.ids))
    assert shown.format(**shop.ids) in words(text_of(shop.crawler, *arguments))
    assert json_of(shop.crawler, *arguments) == reply.get("items", reply)


@pytest.mark.parametrize(
    "command",
    [
        *("events", "events --from 2020-01-05", "runs list shop", "runs tasks {run}", "products list shop"),
        *("products history {item}", "destinations deliveries default"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_list_that_is_cut_short_says_so(shop, command, flags):
    arguments = command.format(**shop.ids).split()
    count = len(json_of(shop.crawler, *arguments))
    said = [shop.crawler.run(*arguments, *flags, "--limit", limit).stderr for limit in (count - 1, count)]
    assert said == ["There are more; raise --limit to see them.\n", ""]


def test_runs_and_schedules_cover_every_seller(shop):
    assert [run["sellerId"] for run in json_of(shop.crawler, "runs")] == ["odd", "shop"]
    assert shop.ids["run"] in text_of(shop.crawler, "runs")
    assert json_of(shop.crawler, "schedules") == [shop.crawler.get("/v1/sellers/shop/schedule")]
    assert "shop ACTIVE rate(1 day) mustit-crawler-shop" in words(text_of(shop.crawler, "schedules"))


def test_status_check_passes_when_all_is_well(shop):
    shown = words(text_of(shop.crawler, "status", "--check"))
    assert shown.startswith(f"No problems. Crawling on Budget {len(shop.market.log())} of")
    assert json_of(shop.crawler, "status", "--check")["problems"] == []


@pytest.mark.parametrize("command", ["sellers", "schedules", "runs", "events", "agents"])
def test_the_json_flag_goes_anywhere(shop, command):
    expected = json_of(shop.crawler, command, "list")
    assert json.loads(text_of(shop.crawler, "--json", command, "list")) == expected
    assert json.loads(text_of(shop.crawler, command, "--json", "list")) == expected


def test_columns_line_up_after_korean_text(shop):
    header, *rows = text_of(shop.crawler, "products", "list", "shop").splitlines()
    products = json_of(shop.crawler, "products", "list", "shop")
    assert {product["name"].isascii() for product in products} == {True, False}
    for row, product in zip(rows, products, strict=True):
        assert width(row[: row.index(product["brand"])]) == header.index("BRAND")
        price = f"{product['price']:,}"
        assert width(row[: row.index(price)] + price) == header.index("PRICE") + len("PRICE")


def test_a_table_fits_a_narrow_terminal(shop):
    assert max(map(width, text_of(shop.crawler, "products", "list", "shop").splitlines())) > 70
    code, shown = on_terminal(shop.crawler, "products", "list", "shop", columns=70)
    assert (code, str(shop.ids["item"]) in shown) == (0, True)
    assert max(map(width, shown.splitlines())) <= 70


@pytest.mark.parametrize(
    ("command", "field"), [("runs", "executionId"), ("runs tasks {run}", "taskId"), ("events", "id")]
)
def test_an_id_is_never_wrapped(shop, command, field):
    arguments = command.format(**shop.ids).split()
    shown = on_terminal(shop.crawler, *arguments, columns=80)[1]
    assert {row[field] in shown for row in json_of(shop.crawler, *arguments)} == {True}


@pytest.mark.parametrize("command", ["products list odd", "products show {odd}", "events --seller odd", "sellers"])
def test_a_sellers_text_cannot_steer_the_terminal(shop, command):
    assert "\x1b[2J" in shop.crawler.get(f"/v1/products/{shop.ids['odd']}")["name"]
    shown = text_of(shop.crawler, *command.format(**shop.ids).split())
    assert re.search("코트.*끝|Odd +shop", shown)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown)


@pytest.mark.parametrize(
    ("command", "code", "named"),
    [
        ("sellers show nobody", 1, "nobody"),
        ("crawl nobody --wait", 1, "nobody"),
        ("products show 42", 1, "42"),
        ("sellers add shop", 1, "registered already"),
        ("sellers update shop --interval-days 31", 1, "1 to 30"),
        ("sellers deactivate shop", 1, "schedule"),
        ("schedules activate shop", 1, "ACTIVE"),
        ("runs cancel {run}", 1, "COMPLETED"),
        ("destinations show nobody", 1, "nobody"),
        ("destinations remove default", 1, "settings"),
        ("destinations add new ftp://127.0.0.1/", 1, "url"),
        ("destinations add new http://127.0.0.1:1/ --min-drop-percent 10", 1, "priceDrop"),
        ("destinations add new http://127.0.0.1:1/ --start later", 2, "catalogue"),
        ("events pull", 2, "--cursor-file"),
        ("seller", 2, "sellers"),
        ("sellers add a/b", 2, "sellerId"),
        ("sellers add new --mode fast", 2, "full, adaptive"),
        ("runs show latest", 2, "UUID"),
        ("events --from yesterday", 2, "2026-01-05"),
        ("events replay", 2, "required"),
        ("events replay {event} --status FAILED", 2, "cannot be used with"),
        ("agents block 51", 2, "50"),
        ("products export shop --format pdf", 2, "jsonl"),
        ("serve", 2, "--data"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_refusal_has_its_exit_code_and_leaves_standard_output_empty(shop, command, code, named, flags):
    result = shop.crawler.run(*command.format(**shop.ids).split(), *flags)
    assert_fails(result, code, named)
    assert result.stdout == ""


def test_an_api_that_cannot_be_used_is_exit_code_4(shop):
    for name, value in [
        ("CRAWLER_API_KEY", ""),
        ("CRAWLER_API_KEY", "wrong-key-0123456789"),
        ("CRAWLER_API_URL", shop.crawler.url.removeprefix("http://")),
        ("CRAWLER_API_URL", f"http://127.0.0.1:{free_port()}"),
        ("CRAWLER_API_URL", shop.market.url),
    ]:
        result = shop.crawler.run("status", "--check", **{name: value})
        assert_fails(result, 4, name)
        assert API_KEY not in result.stderr and "wrong-key" not in result.stderr
    text_of(shop.crawler, "status", CRAWLER_API_URL=f"{shop.crawler.url}/", CRAWLER_API_KEY=f"{API_KEY}\n")


@pytest.mark.parametrize("command", ["agents", "agents --json", "completions bash"])
def test_a_reader_that_leaves_is_no_error(shop, command):
    result = into_closed_pipe(shop.crawler, *command.split())
    assert (result.returncode, result.stderr) == (0, "")


def test_help_lists_every_command_and_the_exit_codes(shop):
    shown = text_of(shop.crawler, "--help")
    assert set(re.findall(r"^  (\w+)  +[A-Z]", shown, re.MULTILINE)) == {*COMMANDS, "help"}
    assert "Exit codes:" in shown
    assert re.fullmatch(r"crawlctl \d+\.\d+\.\d+\n", text_of(shop.crawler, "--version"))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example_and_needs_no_key(shop, command):
    shown = text_of(shop.crawler, command, "--help", CRAWLER_API_KEY="")
    assert f"crawlctl {command}" in shown.partition("Example")[2]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "powershell"])
def test_completions_know_the_commands(shop, shell):
    script = text_of(shop.crawler, "completions", shell, CRAWLER_API_KEY="")
    assert all(word in script for word in [*COMMANDS, "dry-run"])


def test_bash_completes_a_subcommand(shop):
    ask = 'COMP_WORDS=(crawlctl sellers imp); COMP_CWORD=2; _crawlctl crawlctl imp sellers; echo "${COMPREPLY[@]}"'
    script = text_of(shop.crawler, "completions", "bash") + ask
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout == "import\n"
