"""The CPU's engine: ONNX Runtime, on the export of the torch modules that training wrote."""

from pathlib import Path

import numpy as np
import onnxruntime

from scoring.errors import ModelError
from scoring.runtime.weights import STAGES


class Exported:
    """Each call uses one thread. Callers run a photo on each core, which is quicker than sharing one among them."""

    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()  # for a program that imported it before `scoring` could set its variable
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 3
        try:
            self._sessions = {
                stage: onnxruntime.InferenceSession(folder / f"{stage}.onnx", settings, ["CPUExecutionProvider"])
                for stage in STAGES
            }
        except Exception as error:  # the runtime's errors share no base class
            raise ModelError(f"The network in {folder} is damaged: {error}") from error

    def __call__(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        session = self._sessions[stage]
        return list(session.run(None, {spec.name: x for spec, x in zip(session.get_inputs(), arrays, strict=True)}))
