"""The status and the words with which an error is answered."""

import logging

from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError

from collage.apps.shortages import shortage_behind
from collage.errors import CollageError
from collage.options.checked import explain
from scoring import ModelError

LATER = {"Retry-After": "60"}

logger = logging.getLogger(__name__)


def refusal_for(error: BaseException) -> HTTPException:
    """What is the server's own fault is logged too."""
    if isinstance(error, RequestValidationError):
        return _bad_request("\n".join(map(explain, error.errors()[:20])))
    shortage = shortage_behind(error)
    if shortage:
        logger.error("A request failed for want of resources: %s", shortage.reason, exc_info=error)
        return HTTPException(shortage.status, f"The server is short of resources: {shortage.reason}.", LATER)
    if isinstance(error, CollageError):
        return _bad_request(str(error))
    logger.error("A request failed", exc_info=error)
    if isinstance(error, ModelError):
        return HTTPException(503, str(error), LATER)
    return HTTPException(500, "The server met an error, which is in its log.")


def _bad_request(detail: str) -> HTTPException:
    return HTTPException(422, detail.encode(errors="replace").decode())
