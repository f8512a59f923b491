"""`python -m docs.generate [DIR]` writes the scenario reference and its JSON Schema."""

import json
import sys
from pathlib import Path

from pydantic.json_schema import models_json_schema

from simkit.designs.contract import builtin_designs
from simkit.designs.mr import MRDesign
from simkit.scenario.genotypes import Genotypes
from simkit.scenario.model import MethodEntry, Scenario
from simkit.support.selection import Selection

BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
TYPES = {"string": "text", "boolean": "true or false", "array": "list", "object": "mapping"}
TEXT = {"type": "string"}
HEAD = """# Scenario reference

<!-- Written by `python -m docs.generate`. Edit the models, not this page. -->

[Run a scenario](run-a-scenario.md) is the guide. For completion and checks in an editor that has
the YAML language server, start your file with this line, and the path of
[the schema](scenario.schema.json):

```yaml
# yaml-language-server: $schema=path/to/scenario.schema.json
```
"""


def definitions():
    models = [Scenario, *builtin_designs().values()]
    return models_json_schema([(model, "validation") for model in models])[1]["$defs"]


def schema():
    """The models' own schema, with the short spellings and each design's parameters."""
    defined, designs = definitions(), builtin_designs()
    for name in ("Genotypes", "MethodEntry", "Source"):
        defined[name] = {"anyOf": [TEXT, defined[name]]}
    defined["MethodEntry"]["anyOf"][1]["additionalProperties"] = True
    for key in ("path", "region"):
        keys = defined["Genotypes"]["anyOf"][1]["properties"]
        keys[key] = {"anyOf": [{"type": ["string", "integer"]}, keys[key]]}
    scenario = defined.pop("Scenario")
    scenario["properties"]["design"]["examples"] = list(designs)
    scenario["properties"]["settings"]["type"] = ["object", "array"]
    scenario["allOf"] = []
    for name, design in designs.items():
        # A required parameter may stand in any of three places.
        defined[design.__name__].pop("required", None)
        own = {"$ref": f"#/$defs/{design.__name__}"}
        places = {
            "parameters": own,
            "settings": {"additionalProperties": own},
            "grid": {"propertyNames": {"enum": list(design.model_fields)}},
            "engine": {"enum": list(design.engines)},
        }
        condition = {"properties": {"design": {"const": name}}}
        scenario["allOf"].append({"if": condition, "then": {"properties": places}})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **scenario, "$defs": defined}


def allowed(field):
    choices = [each for each in field.get("anyOf", [field]) if each.get("type") != "null"]
    first = choices[0]
    if "enum" in first:
        return " or ".join(f"`{value}`" for value in first["enum"])
    limits = ", ".join(f"{sign} {first[key]:,.10g}" for key, sign in BOUNDS.items() if key in first)
    kind = first.get("type", "object")
    return f"{TYPES.get(kind, kind)} {limits}".strip()


def table(title, definition, names):
    lines = [f"\n## {title}\n", "| Key | Default | Values | Meaning |", "|---|---|---|---|"]
    for name in names:
        field = definition["properties"][name]
        default = field.get("default")
        plain = default is not None and not isinstance(default, dict) and default not in ("", [])
        shown = "`" + json.dumps(default).strip('"') + "`" if plain else ""
        shown = "required" if name in definition.get("required", ()) else shown
        meaning = " ".join(field.get("description", "").split())
        lines.append(f"| `{name}` | {shown} | {allowed(field)} | {meaning} |")
    return "\n".join(lines) + "\n"


def reference():
    defined = definitions()
    parts = {
        "Top-level keys": Scenario,
        "`genotypes`": Genotypes,
        "`instruments`": Selection,
        "An entry of `methods`": MethodEntry,
    }
    text = [
        table(title, defined[part.__name__], part.model_fields) for title, part in parts.items()
    ]
    shared = MRDesign.model_fields
    text.append(table("Parameters of both MR designs", defined["CauseDesign"], shared))
    for name, design in builtin_designs().items():
        own = [k for k in design.model_fields if not (issubclass(design, MRDesign) and k in shared)]
        text.append(table(f"Parameters of `{name}`", defined[design.__name__], own))
    return HEAD + "".join(text)


def pages(folder):
    return {
        folder / "scenario-reference.md": reference(),
        folder / "scenario.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for path, text in pages(folder).items():
        path.write_text(text, encoding="utf-8")
