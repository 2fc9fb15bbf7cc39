-- Creates the roles that are missing, opens the database to them, and hands the schemas to the admin role.
CREATE OR REPLACE FUNCTION zoneclf_store.create_roles(prefix text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    admin name := prefix || '_admin';
    member name;
    home regnamespace;
BEGIN
    IF zoneclf_store.role_prefix() <> prefix THEN
        RAISE insufficient_privilege USING MESSAGE = 'this database has its roles already',
            HINT = format('Pass --prefix %s.', zoneclf_store.role_prefix());
    END IF;
    FOREACH member IN ARRAY ARRAY[admin, prefix || '_jobs', prefix || '_reviewer', prefix || '_reader'] LOOP
        IF to_regrole(member) IS NULL THEN
            EXECUTE format('CREATE ROLE %I', member);
        END IF;
        EXECUTE format('GRANT CONNECT, TEMPORARY ON DATABASE %I TO %I', current_database(), member);
        FOR home IN SELECT extnamespace FROM pg_extension WHERE extname IN ('postgis', 'vector') LOOP
            EXECUTE format('GRANT USAGE ON SCHEMA %s TO %I', home, member);
            IF NOT has_schema_privilege(member, home, 'USAGE') THEN
                RAISE insufficient_privilege USING MESSAGE = format('they may not use the extensions in the schema %s', home),
                    HINT = format('Have its owner run: GRANT USAGE ON SCHEMA %s TO PUBLIC;', home);
            ELSIF member <> admin AND has_schema_privilege(member, home, 'CREATE') THEN
                -- A function made there could be chosen in place of a built-in one, and run with the owner's rights.
                RAISE insufficient_privilege USING MESSAGE = format('%s may create functions in the extensions'' schema %s', member, home),
                    HINT = format('Have its owner run: REVOKE CREATE ON SCHEMA %s FROM PUBLIC, %I;', home, member);
            END IF;
        END LOOP;
    END LOOP;
    IF NOT pg_has_role(admin, 'USAGE') THEN
        EXECUTE format('GRANT %I TO %I', admin, current_user);
    END IF;
    EXECUTE format('ALTER SCHEMA zoneclf OWNER TO %1$I; ALTER SCHEMA zoneclf_store OWNER TO %1$I', admin);
END $$;
