"""What anyone who may reach the server may ask."""

import dataclasses
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, HTTPException

from foreword.tasks.explanation.offers import explain_offer
from foreword.web import schemas
from foreword.web.shelf import Shelf

# Such a reply is about thirty times the size of its request.
LONGEST_BY_WORD = 200_000


def suggestions(shelf: Shelf, request: schemas.SuggestRequest) -> dict[str, Any]:
    offers = shelf.get(request.model).suggester.suggest(request.text, request.k, request.skip)
    return {"suggestions": [offer._asdict() for offer in offers]}


def router(shelf: Shelf, *, is_personal: bool) -> APIRouter:
    routes = APIRouter(tags=["Models"])
    healthy = schemas.Health(status="ok", version=version("foreword"), personal=is_personal)

    # This describes the endpoint. Requests for it take shortcut.py.
    @routes.post("/suggest", response_model=schemas.Suggestions)
    async def suggest(request: schemas.SuggestRequest) -> Any:
        """What could come at the cursor: next words, completions, corrections and phrases."""
        return suggestions(shelf, request)

    @routes.post(
        "/score", response_model=schemas.Score | schemas.Scores, response_model_exclude_unset=True
    )
    def score(request: schemas.ScoreRequest) -> Any:
        """The probability of a text, or of each of a batch. Personal words play no part."""
        model = shelf.get(request.model).model
        texts = (request.texts or []) if request.text is None else [request.text]
        if request.words and sum(map(len, texts)) > LONGEST_BY_WORD:
            raise HTTPException(
                413, f"Scores by word stop at {LONGEST_BY_WORD:,} characters. Send less at a time."
            )
        results = [{"log_probability": total} for total in model.score(texts).tolist()]
        if request.words:
            for result, tokens in zip(results, model.score_tokens(texts), strict=True):
                result["words"] = [{**t._asdict(), "surprisal": t.surprisal} for t in tokens]
        return {"results": results} if request.text is None else results[0]

    @routes.post("/explain", response_model=schemas.Explanations)
    def explain(request: schemas.ExplainRequest) -> Any:
        """The model's arithmetic for a suggestion. Personal words play no part."""
        words = explain_offer(shelf.get(request.model).suggester, request.text, request.word)
        return {"words": list(map(dataclasses.asdict, words))}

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
