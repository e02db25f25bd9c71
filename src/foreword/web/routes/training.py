"""The models that the owner trains from uploads."""

import io
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response

from foreword.formats.model_file import write_model
from foreword.web import schemas
from foreword.web.shelf import Shelf
from foreword.web.training import Trainer


def router(shelf: Shelf, trainer: Trainer) -> APIRouter:
    routes = APIRouter(tags=["Training"])

    @routes.post("/models", status_code=201)
    async def train(
        form: Annotated[schemas.TrainingFiles, Form(media_type="multipart/form-data")],
        request: Request,
    ) -> schemas.ModelInfo:
        """Train a model, which lasts until the server stops. Hanging up cancels the training."""
        return await trainer.train(form, request.receive)

    @routes.get("/training")
    async def training_progress() -> schemas.Progress:
        """How far the training has come."""
        return trainer.progress

    @routes.get("/models/{name}/file", response_class=Response)
    def download_model(name: str) -> Response:
        """A model that was trained here, as a .fw file."""
        image = io.BytesIO()
        write_model(image, shelf.uploaded(name).model.contents)
        saved_as = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}.fw"}
        return Response(image.getbuffer(), headers=saved_as, media_type="application/octet-stream")

    @routes.delete("/models/{name}")
    async def remove_model(name: str) -> schemas.Done:
        """Discard a model that was trained here."""
        shelf.remove(name)
        return schemas.Done()

    return routes
