"""The scenario format's JSON Schema.

python -m kafka_headroom.simulator.scenario.schema > docs/scenario.schema.json
"""

import json

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import WithDefaultSchema

from kafka_headroom.simulator.scenario.fields import Spec
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.text.units import format_duration


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        """A duration's default is held in seconds, which a file may not give."""
        result = super().default_schema(schema)
        if {"const": 0} in result.get("anyOf", ()) and result.get("default"):
            result["default"] = format_duration(result["default"])
        return result


def schema_of(model: type[Spec]) -> JsonSchemaValue:
    return model.model_json_schema(schema_generator=_Generator)


def schema_text() -> str:
    return json.dumps({"$schema": _Generator.schema_dialect, **schema_of(Scenario)}, indent=1) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
