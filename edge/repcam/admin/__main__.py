"""systemd starts this for each connection to repcam-admin.socket, with that as its input and output."""

import sys

from repcam.admin.helper import serve
from repcam.admin.requests import MOST_BYTES

sys.stdout.buffer.write(serve(sys.stdin.buffer.read(MOST_BYTES)))
