"""Where maps come from: files, folders, archives and databases. Importing this needs neither GDAL nor NumPy."""

from zoneclf.ingest.sources.finding import ARCHIVES, Files, Source, arguments, find, is_folder, map_files, parts

__all__ = ["ARCHIVES", "Files", "Source", "arguments", "find", "is_folder", "map_files", "parts"]
