"""The endpoints under /api."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import FastAPI, Form, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel

from collage.apps.http import forms, tasks
from collage.apps.http.queue import PLACES, RETRY, JobStatus, Queue
from collage.errors import CollageError
from collage.options import MachineOptions
from collage.options.checked import explain
from collage.render.encoding import MEDIA_TYPES
from scoring import ModelError

MULTIPART = Form(media_type="multipart/form-data")


class Problem(BaseModel):
    detail: str


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem} for status in statuses}


REFUSALS = _problems(400, 413, 415, 422, 429, 503)
FILES: dict[int | str, Any] = {200: {"content": {kind: {} for kind in (*MEDIA_TYPES.values(), "application/zip")}}}


def create_api(machine: MachineOptions) -> FastAPI:
    queue = Queue()

    class QueuedRoute(APIRoute):
        """A POST takes its place in the queue before its body is read."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def queued(request: Request) -> Response:
                with queue.reserve():
                    return await handle(forms.LimitedRequest(request.scope, request.receive))

            return queued if "POST" in (self.methods or ()) else handle

    api = FastAPIOffline(  # serves the documentation's scripts itself
        title="retarget-collage",
        summary="Photo collages that keep what matters in every photo.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    api.router.route_class = QueuedRoute
    for kind in RequestValidationError, CollageError, ModelError:
        api.add_exception_handler(kind, _explained)

    @api.post("/collages", responses=REFUSALS | FILES)
    async def make_collage(form: Annotated[forms.CollageForm, MULTIPART]) -> Response:
        """Make a collage, and return its image or its plan."""
        return _response(await queue.run(tasks.make(form, machine)))

    @api.post("/score", responses=REFUSALS)
    async def score(form: Annotated[forms.ScoreForm, MULTIPART]) -> Response:
        """Say how well each photo survives a change of shape."""
        return _response(await queue.run(tasks.score(form, machine)))

    @api.post("/retarget", responses=REFUSALS | FILES)
    async def retarget(form: Annotated[forms.RetargetForm, MULTIPART]) -> Response:
        """Fit one photo to a new size."""
        return _response(await queue.run(tasks.retarget(form, machine)))

    @api.post("/assess", responses=REFUSALS)
    async def assess(form: Annotated[forms.AssessForm, MULTIPART]) -> Response:
        """Score any tool's retargeted images against their source."""
        return _response(await queue.run(tasks.assess(form, machine)))

    @api.post("/jobs", status_code=202, responses=REFUSALS)
    async def submit_job(form: Annotated[forms.CollageForm, MULTIPART], response: Response) -> JobStatus:
        """Start a collage, and return at once."""
        job = queue.submit(tasks.make(form, machine))
        response.headers["Location"] = f"/api/jobs/{job.id}"
        return job

    @api.get("/jobs/{id}", responses=_problems(404, 422))
    async def poll_job(id: str) -> JobStatus:
        return queue.job(id)

    @api.get("/jobs/{id}/result", responses=_problems(404, 409, 422) | FILES)
    async def fetch_result(id: str) -> Response:
        job = queue.job(id)
        if job.state == "failed":
            raise HTTPException(422, job.error)
        if job.state != "done":
            raise HTTPException(409, f"The job is {job.state}.", RETRY)
        return _response(queue.answers[id])

    @api.delete("/jobs/{id}", responses=_problems(404, 422))
    async def cancel_job(id: str) -> JobStatus:
        """Stop a job, or drop its result."""
        job = queue.job(id)
        queue.forget(id)
        return job.model_copy(update={"state": "cancelled"})

    @api.get("/health")
    async def health() -> dict[str, str | int]:
        return {"status": "ok", "queued": queue.length, "places": PLACES}

    return api


def _response(answer: tasks.Answer) -> Response:
    return Response(answer.content, headers=answer.headers, media_type=answer.media_type)


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, ModelError):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "60"})
    detail = "\n".join(map(explain, error.errors()[:20])) if isinstance(error, RequestValidationError) else str(error)
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)
