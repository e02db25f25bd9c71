"""Two apps behind one guard: the owner's, and a guests' one with no way to anything personal."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from foreword.errors import ForewordError
from foreword.models.ngram import Model
from foreword.tasks.personal import PersonalStore
from foreword.tasks.suggester import Suggester
from foreword.web.access import Access
from foreword.web.guard import Guard
from foreword.web.routes import pages, personal, queries, training
from foreword.web.schemas import Failure
from foreword.web.shelf import Shelf
from foreword.web.training import Trainer


class Site:
    """`app` is the ASGI application. With `shared`, or off loopback, everyone is a guest."""

    def __init__(
        self,
        models: Sequence[tuple[str, Model]],
        access: Access,
        *,
        shared: bool = False,
        block: Sequence[str] = (),
        allow_offensive: bool = False,
    ) -> None:
        def shelf_with(store: PersonalStore | None) -> Shelf:
            filters = partial(Suggester, block=block, allow_offensive=allow_offensive)
            shelf = Shelf(partial(filters, personal=store))
            for name, model in models:
                shelf.add(name, model)
            return shelf

        guests = _api(queries.router(shelf_with(None), is_personal=False), _refusals())
        owner = self._store = self._trainer = None
        if access.is_local and not shared:
            self._store = PersonalStore()
            shelf = shelf_with(self._store)
            self._trainer = Trainer(shelf)
            owner = _api(
                queries.router(shelf, is_personal=True),
                personal.router(self._store),
                training.router(shelf, self._trainer),
            )
        self.is_personal = owner is not None
        self.app = Guard(access, guests, owner)

    def stop_training(self) -> None:
        if self._trainer:
            self._trainer.stop()

    def close(self) -> None:
        if self._store:
            self._store.close()


def _api(*routers: APIRouter) -> FastAPI:
    app = FastAPI(
        title="Foreword",
        version=version("foreword"),
        summary="Word suggestions and scores from n-gram language models.",
        docs_url=None,  # FastAPI's own pages load scripts from the internet.
        redoc_url=None,
        responses={"4XX": {"model": Failure, "description": "The request is refused."}},
        exception_handlers={ForewordError: _failed, RequestValidationError: _malformed},
        generate_unique_id_function=lambda route: route.name,
    )
    for router in routers:
        app.include_router(router, prefix="/api")
    pages.add_to(app)
    return app


def _refusals() -> APIRouter:
    """Tell a guest why the owner's endpoints are missing."""

    async def refuse() -> None:
        raise HTTPException(
            403,
            "Personal words and uploads are only for the server's own page and local programs, "
            "on a loopback --host without --shared.",
        )

    routes = APIRouter(include_in_schema=False)
    for path in ("/learn", "/forget", "/training", "/personal{rest:path}", "/models{rest:path}"):
        routes.add_api_route(path, refuse, methods=["GET", "POST", "PUT", "DELETE"])
    return routes


async def _failed(request: Request, error: ForewordError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        fault = f"The body is not JSON: {first['ctx']['error']}"
    else:
        where = ".".join(map(str, first["loc"][1:])) or first["loc"][0]
        fault = f"{where:.80}: {first['msg'].removeprefix('Value error, ')}"
    return JSONResponse({"detail": f"{fault}. See /docs."}, 422)
