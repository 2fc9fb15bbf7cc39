"""Where maps come from: files, folders, archives, web services and databases. Importing this loads no heavy library."""

from zoneclf.ingest.sources.finding import Files, Source, arguments, find, is_folder, local_path, local_paths, parts

__all__ = ["Files", "Source", "arguments", "find", "is_folder", "local_path", "local_paths", "parts"]
