"""Service: what anyone may read."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import flask_swagger_ui
from flask import Response

from overtrick.api.operations import Call, Handler, Json, operation
from overtrick.api.schemas import evidence, platform
from overtrick.rules.options import DEFAULTS, OPTIONS
from overtrick.rules.variants import VARIANTS, resolve_rules
from overtrick.shipped import shipped
from overtrick.tables.problems import Problem, no_such
from overtrick.telemetry import metrics

_WEB = Path(__file__).parents[1] / "web"
_SWAGGER_UI = Path(flask_swagger_ui.__file__).parent / "dist"
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_ASSETS = {path.name: path for path in _WEB.iterdir() if path.suffix in _MEDIA_TYPES}
_ASSETS |= {name: _SWAGGER_UI / name for name in ("swagger-ui-bundle.js", "swagger-ui.css")}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_read = cache(Path.read_bytes)


def _file(path: str, *media_types: str) -> Callable[[Handler], Handler]:
    content = {media_type: {"schema": {"type": "string"}} for media_type in media_types}
    return operation("GET", path, public=True, spec={"responses": {"200": {"content": content}}})


def _page(name: str) -> Response:
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return Response(_read(_WEB / name), mimetype="text/html", headers=headers)


@operation("GET", "/v1/variants", platform.Variants, public=True)
def list_variants(call: Call) -> Json:
    """Describe the variants and every option, for building a settings form."""
    variants = [
        {"name": name, "preset": preset, "rules": resolve_rules(name, {}).as_dict()}
        for name, preset in VARIANTS.items()
    ]
    return {"variants": variants, "options": [_described(name) for name in OPTIONS]}


def _described(name: str) -> Json:
    option, default = OPTIONS[name], DEFAULTS[name]
    type_ = "string" if option.values else "boolean" if isinstance(default, bool) else "integer"
    return {
        "name": name,
        "description": option.description,
        "type": type_,
        "default": default,
        "values": (True, False) if type_ == "boolean" else option.values,
        "minimum": option.minimum if type_ == "integer" else None,
        "maximum": option.maximum if type_ == "integer" else None,
        "nullable": option.nullable,
        "house": option.house,
    }


@operation("GET", "/.well-known/jwks.json", evidence.KeySet, public=True)
def get_keys(call: Call) -> Json:
    """Read the public keys that results are signed with, retired ones included."""
    return call.service.keys.jwks()


@operation("GET", "/healthz", platform.Health, public=True)
def get_health(call: Call) -> Json:
    """Learn whether the process is up."""
    return {"status": "ok"}


@operation("GET", "/readyz", platform.Health, public=True)
def get_readiness(call: Call) -> Json:
    """Learn whether the database answers and has the right schema."""
    if fault := call.service.fault():
        raise Problem("unavailable", f"Not ready: {fault}.")
    return {"status": "ready"}


@_file("/metrics", "text/plain")
def get_metrics(call: Call) -> Response:
    """Read Prometheus metrics, added up over this instance's processes."""
    exposition = metrics.exposition(call.service.backlog())
    return Response(exposition, content_type="text/plain; version=0.0.4; charset=utf-8")


# Not application/yaml, which browsers will not show and client generators warn of.
@_file("/openapi.yaml", "text/yaml")
def get_spec(call: Call) -> Response:
    """Read this specification."""
    return Response(_read(shipped("openapi.yaml")), mimetype="text/yaml")


@_file("/", "text/html")
def get_page(call: Call) -> Response:
    """Open the page for replaying, auditing and playing."""
    return _page("index.html")


@_file("/docs", "text/html")
def get_reference(call: Call) -> Response:
    """Open the interactive API reference."""
    return _page("docs.html")


@_file("/assets/{file}", *_MEDIA_TYPES.values())
def get_asset(call: Call) -> Response:
    """Read a script, style sheet or image of the pages."""
    path = _ASSETS.get(call.path["file"])
    if path is None:
        raise no_such("file")
    return Response(_read(path), mimetype=_MEDIA_TYPES[path.suffix])
