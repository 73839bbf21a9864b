"""The parts of the OpenAPI document that FastAPI cannot see: streamed bodies, the key, and problems."""

from typing import Any

from fastapi import FastAPI
from starlette.routing import compile_path

from houselayout_shared.contracts.captures import Problem
from houselayout_shared.contracts.options import Options

_BYTES = {"type": "string", "format": "binary"}

BINARY_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {"schema": _BYTES}}}}
FORM_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["files"],
                    "additionalProperties": False,
                    "properties": {
                        "files": {"type": "array", "minItems": 1, "items": _BYTES},
                        "options": {"$ref": "#/components/schemas/Options"},
                        "reference": {"type": "string", "maxLength": 200, "examples": ["job 2041"]},
                        "webhook_url": {"type": "string", "maxLength": 2000},
                        **Options.model_json_schema()["properties"],
                    },
                },
                "encoding": {"options": {"contentType": "application/json"}},
            }
        },
    }
}


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["security"] = [{"key": []}] if path.startswith("/v1/") else []
        return document

    def operations_at(self, path: str) -> dict[str, Any]:
        paths = self.openapi()["paths"]
        return next((paths[template] for template in paths if compile_path(template)[0].match(path)), {})
