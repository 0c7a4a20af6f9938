from .client import HubError as HubError
from .database import Database as Database
from .membership import Membership as Membership
from .server import application as application
from .server import serve as serve
