"""SAM 2 through `transformers`, as a segmenter of a stream."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from trackdepth.errors import TrackdepthError
from trackdepth_vos.masks import object_ids
from trackdepth_vos.segmenters.tensors import image_tensor, imagenet_normalized

MAX_PROMPTS = 4  # of each object: its first, and the newest others


class Sam2Segmenter:
    """What `sam2_segmenter` returns."""

    def __init__(self, model: Any, device: str | None, bfloat16: bool) -> None:
        if not isinstance(model, Sam2VideoModel):
            try:
                model = Sam2VideoModel.from_pretrained(model, use_safetensors=True)
            except (OSError, ValueError) as error:
                raise TrackdepthError(f"Cannot load SAM 2 from {model!r} ({error}). Check the name.") from error
            device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self._model = model.to(device or model.device).eval()
        self._bfloat16 = bfloat16
        self.reset()

    def reset(self) -> None:
        """Forget every object."""
        self._session: Any = None
        self._index = 0  # SAM 2 looks its memory up by adjacent numbers, so skipped frames are not counted
        self._id_type = np.dtype(np.uint8)

    def __call__(self, rgb: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
        """The ids of the next frame. `mask` prompts new objects and corrects known ones."""
        if mask is not None:
            self._prompt(mask)
        if self._session is None:
            if mask is None:
                raise TrackdepthError("SAM 2 has no object to follow yet; give a mask with the first frame.")
            return mask
        device, side = self._model.device, self._model.config.image_size
        frame = imagenet_normalized(image_tensor(cv2.resize(rgb, (side, side), interpolation=cv2.INTER_LINEAR)))
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=self._bfloat16):
            output = self._model(inference_session=self._session, frame=frame, frame_idx=self._index)
        self._prune()
        self._index += 1
        logits = torch.nn.functional.interpolate(output.pred_masks.float(), rgb.shape[:2], mode="bilinear")[:, 0]
        best, index = logits.max(dim=0)
        return np.array([0, *output.object_ids], self._id_type)[((index + 1) * (best > 0)).cpu().numpy()]

    def remember(self, rgb: np.ndarray, mask: np.ndarray) -> None:
        """Add a frame and its propagated mask to the recent memory, where it fades like SAM 2's own results."""
        index = self._index
        self(rgb, mask)
        for outputs in self._session.output_dict_per_obj.values() if self._session else ():
            if index in outputs["cond_frame_outputs"] and len(outputs["cond_frame_outputs"]) > 1:
                outputs["non_cond_frame_outputs"][index] = outputs["cond_frame_outputs"].pop(index)

    def _prompt(self, mask: np.ndarray) -> None:
        ids, side, device = object_ids(mask), self._model.config.image_size, self._model.device
        if not ids:
            return
        self._id_type = np.result_type(self._id_type, mask.dtype)
        self._session = self._session or Sam2VideoInferenceSession(
            video_height=mask.shape[0],
            video_width=mask.shape[1],
            inference_device=device,
            inference_state_device=device,
            dtype=self._model.dtype,
        )
        for object_id in ids:
            inside = cv2.resize((mask == object_id).astype(np.float32), (side, side)) >= 0.5
            slot = self._session.obj_id_to_idx(object_id)
            self._session.add_mask_inputs(slot, self._index, torch.from_numpy(inside)[None, None])
        self._session.obj_with_new_inputs = ids

    def _prune(self) -> None:
        """A session keeps every frame for ever. Drop what the model will not read again."""
        session, config = self._session, self._model.config
        oldest = self._index - max(config.num_maskmem, config.max_object_pointers_in_encoder)
        session.processed_frames.clear()
        for slot, outputs in session.output_dict_per_obj.items():
            session.mask_inputs_per_obj[slot].clear()
            session.frames_tracked_per_obj[slot].clear()
            for index in [index for index in outputs["non_cond_frame_outputs"] if index < oldest]:
                del outputs["non_cond_frame_outputs"][index]
            for index in sorted(outputs["cond_frame_outputs"])[1 : 1 - MAX_PROMPTS]:
                del outputs["cond_frame_outputs"][index]
