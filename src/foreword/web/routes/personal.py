"""The owner's learned words."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from foreword.tasks.suggestions.personal.store import PersonalStore
from foreword.web import schemas
from foreword.web.uploads import Uploads


def router(store: PersonalStore) -> APIRouter:
    routes = APIRouter(tags=["Personal words"])

    @routes.get("/personal")
    def list_words(
        limit: Annotated[int, Query(ge=0, description="How many words to list.")] = 100,
        search: Annotated[str, Query(description="Only words that hold these letters.")] = "",
    ) -> schemas.Personal:
        """Whether learning is on, and what has been learned."""
        words = store.words()
        found = [pair for pair in words if search.casefold() in pair[0].casefold()]
        listed = [schemas.WordCount(word=word, count=count) for word, count in found[:limit]]
        return schemas.Personal(enabled=store.enabled, total=len(words), words=listed)

    @routes.put("/personal")
    def switch_learning(request: schemas.Switch) -> schemas.Switch:
        """Turn learning on or off. It starts off, and the choice outlasts a restart."""
        store.enabled = request.enabled
        return request

    @routes.post("/learn")
    def learn(request: schemas.LearnRequest) -> schemas.Learned:
        """Add a text to the personal words. Learning must be on."""
        return schemas.Learned(learned=store.learn(request.text))

    @routes.post("/forget")
    def forget(request: schemas.ForgetRequest) -> schemas.Forgotten:
        """Erase a word, or all words, from the file."""
        count = store.forget_all() if request.word is None else store.forget(request.word)
        return schemas.Forgotten(forgotten=count)

    @routes.post("/personal/import")
    def import_text(
        form: Annotated[schemas.TextFiles, Form(media_type="multipart/form-data")],
    ) -> schemas.Learned:
        """Learn text files. If one cannot be read, none is learned."""
        with Uploads(form.files).on_disk() as paths:
            return schemas.Learned(learned=store.learn_files(paths, encoding=form.encoding))

    @routes.get("/personal/export", response_class=Response)
    def export() -> Response:
        """All that is stored: a line for each word, pair and triple, with a tab and its count."""
        saved_as = {"content-disposition": 'attachment; filename="my-words.txt"'}
        return Response(store.export(), headers=saved_as, media_type="text/plain")

    return routes
