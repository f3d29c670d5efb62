"""The CRF that labels the cuboids and the room."""
