"""The one way to read: numbered sentences in, records out, quotes cut by code, and each claim checked."""

from factwalk.researching.reader.excerpts import Excerpt, Quote, prose_of, shortlist
from factwalk.researching.reader.forms import Form, Record
from factwalk.researching.reader.reader import BELIEVED, Reader

__all__ = ["BELIEVED", "Excerpt", "Form", "Quote", "Reader", "Record", "prose_of", "shortlist"]
