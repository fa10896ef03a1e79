"""The options of a job, validated in one place for every front end."""

from collage.options.models import *  # noqa: F403
