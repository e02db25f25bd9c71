"""Every refusal is a status and one line: {"detail": "The cause. The remedy."}."""

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response


def failure(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code)
    if not isinstance(error, ValidationError | RequestValidationError):
        return JSONResponse({"detail": str(error)}, 400)
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        fault = f"The body is not JSON: {first['ctx']['error']}"
    else:
        where = ".".join(str(part) for part in first["loc"] if part != "body") or "The body"
        fault = f"{where:.80}: {first['msg'].removeprefix('Value error, ')}"
    return JSONResponse({"detail": f"{fault}. See /docs."}, 422)
