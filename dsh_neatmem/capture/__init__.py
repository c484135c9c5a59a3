"""From a finished turn to the server.

turns      a turn, as the host or a log gives it
wire       the same, as the bridge writes it
spool      the files in which the bridge keeps turns until they are taken in
intake     takes a turn in: `talk` picks the messages, `prepare` masks them, `deleted` applies deletions
delivery   from the outbox to the server
flush      has the server extract what it was sent
erase      takes deleted text out of all of these
"""

from .delivery import catch_up

__all__ = ["catch_up"]
