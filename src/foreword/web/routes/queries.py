"""What anyone who may reach the server may ask."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter

from foreword.web import schemas
from foreword.web.shelf import Shelf


def router(shelf: Shelf, *, is_personal: bool) -> APIRouter:
    routes = APIRouter(tags=["Models"])
    healthy = schemas.Health(status="ok", version=version("foreword"), personal=is_personal)

    # On the event loop, since passing it to a thread would take longer than the work.
    @routes.post("/suggest", response_model=schemas.Suggestions)
    async def suggest(request: schemas.SuggestRequest) -> Any:
        """What could come at the cursor: next words, completions, corrections and phrases."""
        offers = shelf.get(request.model).suggester.suggest(request.text, request.k, request.skip)
        return {"suggestions": [offer._asdict() for offer in offers]}

    @routes.post(
        "/score", response_model=schemas.Score | schemas.Scores, response_model_exclude_unset=True
    )
    def score(request: schemas.ScoreRequest) -> Any:
        """The probability of a text, or of each of a batch. Personal words play no part."""
        model = shelf.get(request.model).model
        texts = request.texts if request.text is None else [request.text]
        results = [{"log_probability": total} for total in model.score(texts or []).tolist()]
        if request.words:
            for result, tokens in zip(results, model.score_tokens(texts or []), strict=True):
                result["words"] = [{**t._asdict(), "surprisal": t.surprisal} for t in tokens]
        return {"results": results} if request.text is None else results[0]

    @routes.get("/models")
    async def list_models() -> schemas.Models:
        """The models on offer. The first is the default."""
        return schemas.Models(models=[entry.info for entry in shelf])

    @routes.get("/models/{name}")
    async def describe_model(name: str) -> schemas.ModelInfo:
        """One model's size and settings."""
        return shelf.get(name).info

    @routes.get("/health")
    async def health() -> schemas.Health:
        """Answers once the models are loaded."""
        return healthy

    return routes
