"""Two apps behind one guard: the owner's, and a guests' one with no way to anything personal."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp

from foreword.errors import ForewordError
from foreword.models.ngram import Model
from foreword.tasks.suggestions.personal.store import PersonalStore
from foreword.tasks.suggestions.suggester import Suggester
from foreword.web.access import Access
from foreword.web.failures import failure
from foreword.web.guard import Guard
from foreword.web.routes import pages, personal, queries, training
from foreword.web.schemas import Failure
from foreword.web.shelf import Shelf
from foreword.web.shortcut import with_shortcut
from foreword.web.training import Trainer
from foreword.web.warming import warm_training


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

        guests = _api(shelf_with(None), _refusals(), is_personal=False)
        owner = self._store = self._trainer = None
        if access.is_local and not shared:
            warm_training()
            self._store = PersonalStore()
            shelf = shelf_with(self._store)
            self._trainer = Trainer(shelf)
            owner = _api(
                shelf,
                personal.router(self._store),
                training.router(shelf, self._trainer),
                is_personal=True,
            )
        self.is_personal = owner is not None
        self.app = Guard(access, guests, owner)

    def stop_training(self) -> None:
        if self._trainer:
            self._trainer.stop()

    def close(self) -> None:
        if self._store:
            self._store.close()


def _api(shelf: Shelf, *routers: APIRouter, is_personal: bool) -> ASGIApp:
    app = FastAPI(
        title="Foreword",
        version=version("foreword"),
        summary="Word suggestions and scores from n-gram language models.",
        docs_url=None,  # FastAPI's own pages load scripts from the internet.
        redoc_url=None,
        responses={"4XX": {"model": Failure, "description": "The request is refused."}},
        exception_handlers={ForewordError: _failed, RequestValidationError: _failed},
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (queries.router(shelf, is_personal=is_personal), *routers):
        app.include_router(router, prefix="/api")
    pages.add_to(app)
    return with_shortcut(app, shelf)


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


async def _failed(request: Request, error: Exception) -> Response:
    return failure(error)
