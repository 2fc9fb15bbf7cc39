-- name: definitions
-- Unlike the other files, this one is for SQLite. The statements that made a file's tables and views.
SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL;

-- name: text_columns
-- The text columns of the layers that are tables.
SELECT t.name, c.name
FROM sqlite_master t, pragma_table_info(t.name) c
WHERE t.type = 'table' AND t.name IN (SELECT table_name FROM gpkg_contents WHERE data_type = 'features') AND c.type LIKE 'TEXT%';

-- name: remove_nuls
-- Rewrites the texts that hold a NUL.
UPDATE {table} SET {column} = CAST(without_nuls(CAST({column} AS BLOB)) AS TEXT) WHERE instr(CAST({column} AS BLOB), x'00');

-- name: triggers
-- A file's triggers.
SELECT name FROM sqlite_master WHERE type = 'trigger';

-- name: drop_trigger
-- Removes a trigger.
DROP TRIGGER {trigger};

-- name: skip_syncing
-- The copy need not survive a crash.
PRAGMA synchronous = OFF;

-- name: coded_values
-- The codes that a column may hold, each with its meaning.
SELECT c.table_name, c.column_name, d.value, d.description
FROM gpkg_data_columns c JOIN gpkg_data_column_constraints d USING (constraint_name)
WHERE d.constraint_type = 'enum';
