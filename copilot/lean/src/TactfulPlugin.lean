import Tactful.Audit
import Tactful.Describe
import Tactful.Premises.Queries
import Tactful.Refute
import Tactful.Requests
