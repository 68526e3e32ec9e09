"""A real PostgreSQL server on loopback, and a superuser's view of it that shares no code with the provider."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.programs import require

ADMIN, ADMIN_PASSWORD = "admin", "the administrator's password"
SUPERUSER_PASSWORD = "the superuser's password"
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "autovacuum": "off",
    "jit": "off",
    "shared_buffers": "32MB",
    "log_statement": "ddl",
}


class Postgres:
    """`admin` has CREATEROLE and CREATEDB and is no superuser, as on a hosted service."""

    def __init__(self, copy_of=None, standby=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._programs = Path(require("initdb", *debian)).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="gitstate-postgres-"))  # pytest's own is closed to other users
        self._data, self._log = self._folder / "data", self._folder / "log"
        self._as = {"cwd": self._folder}
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        if copy_of:
            source = ["-h", "127.0.0.1", "-p", str(copy_of.port), "-U", "postgres", "--checkpoint=fast"]
            self._call("pg_basebackup", *source, *(["--write-recovery-conf"] if standby else []))
        else:
            (secret := self._folder / "password").write_text(SUPERUSER_PASSWORD)
            secret.chmod(0o644)
            self._call(
                "initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile", secret, "-E", "UTF8", "--no-locale"
            )
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._start()
        self.id = self.value("SELECT system_identifier::text FROM pg_control_system()")
        self.version = int(self.value("SHOW server_version_num")) // 10000

    def _call(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, "--no-sync", *arguments]
        env = os.environ | {"PGPASSWORD": SUPERUSER_PASSWORD}
        done = subprocess.run(command, capture_output=True, text=True, env=env, **self._as)
        assert done.returncode == 0, done.stderr

    def _start(self):
        import psycopg

        options = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": self.port}).items()]
        with self._log.open("ab") as log:
            command = [self._programs / "postgres", "-D", self._data, *options]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        for _ in range(1200):
            assert self._process.poll() is None, self.log()
            try:
                return self.connect().close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        self.close()
        raise TimeoutError("PostgreSQL did not start")

    def close(self):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self._folder)

    @property
    def environment(self):
        return {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGUSER": ADMIN, "PGPASSWORD": ADMIN_PASSWORD}

    def connect(self, database="postgres", user="postgres", password=SUPERUSER_PASSWORD):
        import psycopg

        place = {"host": "127.0.0.1", "port": self.port, "dbname": database}
        return psycopg.connect(**place, user=user, password=password, autocommit=True)

    def sql(self, statement, parameters=None, database="postgres"):
        """The rows, as the superuser."""
        with closing(self.connect(database)) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def value(self, *arguments, **options):
        return self.sql(*arguments, **options)[0][0]

    def roles(self):
        """Name -> comment, of those that a test has made."""
        query = "SELECT rolname, shobj_description(oid, 'pg_authid') FROM pg_roles WHERE oid >= 16384"
        return {name: comment for name, comment in self.sql(query) if name != ADMIN}

    def databases(self):
        """Name -> comment, of those that a test has made."""
        return dict(
            self.sql("SELECT datname, shobj_description(oid, 'pg_database') FROM pg_database WHERE oid >= 16384")
        )

    def log(self):
        return self._log.read_text(errors="replace")

    def reset(self):
        from psycopg.sql import SQL, Identifier

        with closing(self.connect()) as connection:
            for (name,) in connection.execute("SELECT datname FROM pg_database WHERE oid >= 16384").fetchall():
                connection.execute(SQL("ALTER DATABASE {} IS_TEMPLATE false").format(Identifier(name)))
                connection.execute(SQL("DROP DATABASE {} WITH (FORCE)").format(Identifier(name)))
            roles = connection.execute("SELECT rolname FROM pg_roles WHERE oid >= 16384 ORDER BY oid DESC").fetchall()
            for (name,) in roles:
                connection.execute(SQL("DROP OWNED BY {0} CASCADE; DROP ROLE {0}").format(Identifier(name)))
            # Each of the provider's many logins would otherwise hash the password 4,096 times.
            connection.execute("SELECT set_config(name, '1', false) FROM pg_settings WHERE name = 'scram_iterations'")
            admin = SQL("CREATE ROLE {} LOGIN CREATEROLE CREATEDB PASSWORD {}")
            connection.execute(admin.format(Identifier(ADMIN), ADMIN_PASSWORD))
        self._log.write_bytes(b"")
