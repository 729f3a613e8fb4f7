"""The largest input that is accepted."""

from omicpanel.errors import InputError

MAX_SAMPLES = 10_000
MAX_FEATURES = 1_000_000
MAX_VALUES = 300_000_000
MAX_CLASSES = 50
MAX_FILE_BYTES = 2**32


def check_size(samples: int, features: int) -> None:
    if samples > MAX_SAMPLES or features > MAX_FEATURES or samples * features > MAX_VALUES:
        raise InputError(
            f"The matrix has {samples:,} samples and {features:,} features. The limits are "
            f"{MAX_SAMPLES:,} samples, {MAX_FEATURES:,} features and {MAX_VALUES:,} values."
        )
