-- name: create
-- Creates the roles, and makes the admin role the schemas' owner.
SELECT zoneclf_store.create_roles(%(prefix)s);

-- name: grant
-- Gives every object its owner and its rights.
SELECT zoneclf_store.grant_rights();
