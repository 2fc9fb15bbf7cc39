"""Limits on input, far above any real plan. docs/plans.md lists them."""

FILE_BYTES = 16 * 2**30  # of a file with its sidecars, and of an archive once unpacked
ARCHIVE_MEMBERS = 10_000
ARCHIVE_DEPTH = 4  # archives inside each other; a .tar.gz counts as two
COMPRESSION_RATIO = 1_000  # padded dBASE tables reach about 300
SMALL_ARCHIVE_BYTES = 64 * 2**20  # unpacked; below this, any ratio is harmless
ZONE_VERTICES = 2_000_000
TEXT_CHARACTERS = 1_000_000
SERVICE_PAGES = 100_000  # requests to one web service for one layer
