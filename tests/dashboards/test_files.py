import itertools
import json
import re

import jsonschema
import pytest

from dashboards import generate
from tests.dashboards.grafana import DASHBOARDS, panels

each_dashboard = pytest.mark.parametrize("dashboard", DASHBOARDS.values(), ids=DASHBOARDS)


def test_the_files_are_current():
    on_disk = {path: path.read_text() for folder in generate.FOLDERS for path in folder.glob("*.json")}
    assert on_disk == generate.files(), "run `make generate`"


@each_dashboard
def test_grafanas_schema_accepts_it(dashboard, shared):
    jsonschema.validate(dashboard, json.loads((shared / "schemas/grafana-dashboard.json").read_text()))


@each_dashboard
def test_every_panel_has_a_description_a_unit_and_the_chosen_data_source(dashboard):
    for panel in panels(dashboard):
        assert panel["description"]
        assert panel["fieldConfig"]["defaults"]["unit"]
        assert {part["datasource"]["uid"] for part in (panel, *panel["targets"])} == {"${datasource}"}


@each_dashboard
def test_a_number_that_is_not_known_is_not_green(dashboard):
    for panel in (each for each in panels(dashboard) if each["type"] == "stat"):
        (nothing,) = (each for each in panel["fieldConfig"]["defaults"]["mappings"] if each["type"] == "special")
        assert (nothing["options"]["match"], nothing["options"]["result"]["color"]) == ("null+nan", "text")


@each_dashboard
def test_what_is_taken_over_the_rate_interval_is_shown_for_each_second(dashboard):
    """That interval is longer than a step, so an amount over it would be counted several times."""
    for panel in panels(dashboard):
        functions = set(re.findall(r"(\w+)\(\w+\{[^}]*\}\[\$__rate_interval\]", json.dumps(panel["targets"])))
        assert functions <= {"rate", "deriv"}
        assert bool(functions) == (panel["fieldConfig"]["defaults"]["unit"] in ("cps", "reqps"))


@each_dashboard
def test_panels_neither_overlap_nor_share_an_id(dashboard):
    cells = [
        cell
        for at in (panel["gridPos"] for panel in dashboard["panels"])
        for cell in itertools.product(range(at["x"], at["x"] + at["w"]), range(at["y"], at["y"] + at["h"]))
    ]
    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) == 23
    assert len({panel["id"] for panel in dashboard["panels"]}) == len(dashboard["panels"])


@each_dashboard
def test_links_lead_to_a_dashboard_that_has_the_variable(dashboard):
    variables = {each["uid"]: [entry["name"] for entry in each["templating"]["list"]] for each in DASHBOARDS.values()}
    links = re.findall(r'"/d/([\w-]+)\?[^"]*var-(\w+)=', json.dumps(dashboard))
    assert links
    for uid, variable in links:
        assert variable in variables[uid]
