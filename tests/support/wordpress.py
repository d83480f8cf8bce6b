"""A real, throwaway WordPress on loopback, from Debian's package, with MariaDB behind a socket."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from support.audits import eventually
from support.needs import missing, program

_PACKAGE = Path("/usr/share/wordpress")
_CONFIG = """<?php
foreach (['DB_NAME' => 'wp', 'DB_USER' => 'root', 'DB_PASSWORD' => '', 'DB_HOST' => 'localhost:{socket}',
          'DB_CHARSET' => 'utf8mb4', 'WP_HOME' => '{url}', 'WP_SITEURL' => '{url}', 'DISABLE_WP_CRON' => true,
          'WP_HTTP_BLOCK_EXTERNAL' => true, 'WP_ENVIRONMENT_TYPE' => 'local'] as $name => $value) define($name, $value);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = """
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Test', 'admin', 'admin@site.test', true, '', 'unused');
foreach (['editor', 'author'] as $role) {
    $id = wp_insert_user(['user_login' => $role, 'user_pass' => 'unused', 'role' => $role]);
    $passwords[$role] = WP_Application_Passwords::create_new_application_password($id, ['name' => 'test'])[0];
}
return $passwords;
"""


class WordPress:
    def __init__(self):
        if not _PACKAGE.is_dir():
            missing("Debian's wordpress package")
        self._php, install, server = map(program, ("php", "mariadb-install-db", "mariadbd"))
        self._folder = Path(tempfile.mkdtemp(prefix="wp"))
        self._processes = []
        try:
            self._start(install, server)
        except BaseException:
            self.close()
            raise

    def _start(self, install, server):
        self._root, address = self._folder / "site", self._folder / "socket"
        shutil.copytree(_PACKAGE, self._root, ignore=shutil.ignore_patterns("*.js", "wp-config.php", ".htaccess"))
        options = ["--no-defaults", f"--datadir={self._folder}/data", "--innodb-log-file-size=8M"]
        options += ["--innodb-flush-log-at-trx-commit=0", *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run([install, *options, "--skip-test-db"], check=True, capture_output=True)
        (self._folder / "data" / "wp").mkdir()
        self._spawn(server, *options, f"--socket={address}", "--skip-networking", "--skip-grant-tables")
        eventually(address.exists)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        (self._root / "wp-config.php").write_text(_CONFIG.format(socket=address, url=self.url))
        self._plugin = self._root / "wp-content" / "mu-plugins" / "test.php"
        self._plugin.parent.mkdir(exist_ok=True)
        #: Application passwords, by the name of the account and of its role.
        self.passwords = self.php(
            _INSTALL, before="define('WP_INSTALLING', true); function wp_new_blog_notification() {}"
        )
        cache = ["-d", "opcache.enable_cli=1", "-d", "opcache.revalidate_freq=0"]
        self._spawn(self._php, *cache, "-S", f"127.0.0.1:{port}", "-t", self._root)
        eventually(lambda: _listens(port))

    def _spawn(self, *command):
        self._processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    def php(self, code, given=None, before=""):
        """Run code inside WordPress, unfiltered, with `$given` set. What it returns comes back."""
        script = (
            f"{before} require '{self._root}/wp-load.php'; kses_remove_filters();"
            "function_exists('wp_remove_targeted_link_rel_filters') && wp_remove_targeted_link_rel_filters();"
            "$given = json_decode(stream_get_contents(STDIN), true);"
            f"echo PHP_EOL, json_encode((function () use ($given) {{ {code} }})());"
        )
        done = subprocess.run([self._php, "-r", script], input=json.dumps(given), capture_output=True, text=True)
        assert done.returncode == 0, done
        return json.loads(done.stdout.rpartition("\n")[2])

    def plugin(self, code):
        """Have every request run this code."""
        # It is read anew each time, which no cache of compiled files can undo.
        self._plugin.with_suffix(".txt").write_text(code)
        self._plugin.write_text("<?php eval(file_get_contents(__DIR__ . '/test.txt'));")

    def publish(self, *contents, **fields):
        """Replace all posts and pages by these. Gives their ids."""
        self.plugin("")
        posts = [
            {"post_title": f"Post {number}", "post_status": "publish", "post_content": content, **fields}
            for number, content in enumerate(contents)
        ]
        code = "global $wpdb; $wpdb->query('DELETE FROM wp_posts');"
        return self.php(code + "return array_map(fn($post) => wp_insert_post(wp_slash($post)), $given);", posts)

    def contents(self, ids):
        return self.php("return array_map(fn($id) => get_post($id)->post_content, $given);", ids)

    def close(self):
        for process in self._processes:
            process.send_signal(signal.SIGKILL)
            process.wait()
        shutil.rmtree(self._folder)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
