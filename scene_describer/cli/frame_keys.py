"""How a frame that a user's file names is matched with one of the source."""


def frame_key(frame: str | float) -> str:
    """Frame "0007" is also 7 and 7.0, and a stamp is the same whatever zeros end it."""
    if "_" in str(frame):  # Python would read both "1_11" and "11_1" as 111.
        return str(frame).strip()
    try:
        return f"{float(frame):.6f}".removesuffix(".000000") if "." in str(frame) else str(int(frame))
    except (ValueError, OverflowError):
        return str(frame).strip()
