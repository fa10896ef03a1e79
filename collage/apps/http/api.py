"""The endpoints under /api."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, Literal, cast

from fastapi import FastAPI, Form, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from collage.apps.http import forms, tasks, uploads
from collage.apps.http.queue import PLACES, RETRY, JobStatus, Queue
from collage.apps.http.receiving import LimitedRequest
from collage.apps.http.refusals import refusal_for
from collage.options import MachineOptions
from collage.render.encoding import MEDIA_TYPES

MULTIPART = Form(media_type="multipart/form-data")

Prepare = Callable[[Any, MachineOptions], tasks.Task]


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: Literal["ok", "busy", "failing"]
    queued: int
    places: int
    detail: str | None = None


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem} for status in statuses}


REFUSALS = _problems(400, 408, 413, 415, 422, 429, 503, 507)
FILES: dict[int | str, Any] = {200: {"content": {kind: {} for kind in (*MEDIA_TYPES.values(), "application/zip")}}}


def create_api(machine: MachineOptions) -> FastAPI:
    queue = Queue()
    api = FastAPIOffline(  # serves the documentation's scripts itself
        title="retarget-collage",
        summary="Photo collages that keep what matters in every photo.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    api.state.queue, api.router.route_class = queue, _UploadRoute

    async def answer(prepare: Prepare, form: forms.Form, request: Request) -> Response:
        task = await run_in_threadpool(prepare, form, machine)
        return _response(await queue.run(task, cast(LimitedRequest, request).leaving))

    async def start_job(prepare: Prepare, form: forms.Form, request: Request, response: Response) -> JobStatus:
        task = await run_in_threadpool(prepare, form, machine)
        status = queue.submit(task, cast(LimitedRequest, request).cleanup)
        response.headers["Location"] = f"/api/jobs/{status.id}"
        return status

    @api.post("/collages", responses=REFUSALS | FILES)
    async def make_collage(form: Annotated[forms.CollageForm, MULTIPART], request: Request) -> Response:
        """Make a collage, and return its image or its plan."""
        return await answer(tasks.make, form, request)

    @api.post("/render", responses=REFUSALS | FILES)
    async def render(form: Annotated[forms.RenderForm, MULTIPART], request: Request) -> Response:
        """Draw a plan again, at any size."""
        return await answer(tasks.render, form, request)

    @api.post("/score", responses=REFUSALS)
    async def score(form: Annotated[forms.ScoreForm, MULTIPART], request: Request) -> Response:
        """Say how well each photo survives a change of shape."""
        return await answer(tasks.score, form, request)

    @api.post("/retarget", responses=REFUSALS | FILES)
    async def retarget(form: Annotated[forms.RetargetForm, MULTIPART], request: Request) -> Response:
        """Fit one photo to new sizes, or say where to crop it."""
        return await answer(tasks.retarget, form, request)

    @api.post("/assess", responses=REFUSALS)
    async def assess(form: Annotated[forms.AssessForm, MULTIPART], request: Request) -> Response:
        """Score any tool's retargeted images against their source."""
        return await answer(tasks.assess, form, request)

    @api.post("/jobs", status_code=202, responses=REFUSALS)
    async def submit_job(
        form: Annotated[forms.CollageForm, MULTIPART], request: Request, response: Response
    ) -> JobStatus:
        """Start a collage, and return at once."""
        return await start_job(tasks.make, form, request, response)

    @api.post("/render/jobs", status_code=202, responses=REFUSALS)
    async def submit_rendering(
        form: Annotated[forms.RenderForm, MULTIPART], request: Request, response: Response
    ) -> JobStatus:
        """Start drawing a plan, and return at once."""
        return await start_job(tasks.render, form, request, response)

    _add_status_routes(api, queue)
    return api


def _add_status_routes(api: FastAPI, queue: Queue) -> None:
    @api.get("/jobs/{id}", responses=_problems(404, 422))
    async def poll_job(id: str) -> JobStatus:
        return queue.job(id).status

    @api.get("/jobs/{id}/result", responses=_problems(404, 409, 422, 503, 507) | FILES)
    async def fetch_result(id: str) -> Response:
        job = queue.job(id)
        if job.outcome is None:
            raise HTTPException(409, f"The job is {job.status.state}.", RETRY)
        return _response(job.outcome)

    @api.delete("/jobs/{id}", responses=_problems(404, 422))
    async def cancel_job(id: str) -> JobStatus:
        """Stop a job, or drop its result."""
        status = queue.job(id).status
        queue.forget(id)
        return status.model_copy(update={"state": "cancelled"})

    @api.get("/health", responses={503: {"model": Health}}, response_model_exclude_none=True)
    async def health(response: Response) -> Health:
        """Say whether a request would be taken now."""
        try:
            uploads.check_room()
        except OSError as error:
            response.status_code = 503
            return Health(status="failing", queued=queue.length, places=PLACES, detail=error.strerror)
        return Health(status="busy" if queue.is_full else "ok", queued=queue.length, places=PLACES)


class _UploadRoute(APIRoute):
    """A full queue refuses a POST before its body is read. But a body takes no place until it has all arrived."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def receive_and_handle(request: Request) -> Response:
            limited = LimitedRequest(request)
            async with limited.cleanup:
                try:
                    request.app.state.queue.check_room()
                    return await handle(limited)
                except HTTPException as refusal:
                    return _response(refusal)
                except Exception as error:
                    return _response(refusal_for(error))

        return receive_and_handle if "POST" in (self.methods or ()) else handle


def _response(outcome: tasks.Answer | HTTPException) -> Response:
    if isinstance(outcome, HTTPException):
        return JSONResponse({"detail": outcome.detail}, outcome.status_code, outcome.headers)
    return Response(outcome.content, headers=outcome.headers, media_type=outcome.media_type)
