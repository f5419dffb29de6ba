"""The rules for a tensor whose scale and zero point are settings."""

from mlupool_proto.declare import Need


def valid_quantisation(tensor: str) -> tuple[Need, ...]:
    scale, zero_point = f"{tensor}_scale", f"{tensor}_zero_point"
    return (
        Need(f"0 <= {scale} < 2**128"),
        Need(f"{tensor}.dtype in (INT8, UINT8, INT32)", "only these can be quantised", when=scale),
        Need(f"0 <= {zero_point} <= 255"),
        Need(
            f"{tensor}.dtype == UINT8 and {scale} > 0",
            "only quantised uint8 has a zero point",
            when=zero_point,
        ),
    )
