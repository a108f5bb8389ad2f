"""Where pygls departs from the specification, or from what we need of it."""

from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol, lsp_method


class Protocol(LanguageServerProtocol):
    _initialized = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "id" in data and str(data.get("method")).startswith("tactful/"):
            # pygls would turn the parameters into named tuples. `parameters.read` takes JSON.
            return JsonRPCRequestMessage(data["id"], data["method"], "2.0", data.get("params"))
        try:
            return super().structure_message(data)
        except JsonRpcException:
            # pygls would leave the request without an answer.
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(f"these are not the parameters of {data['method']}")
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        refusal: JsonRpcException | None = None
        if self._shutdown:
            refusal = JsonRpcInvalidRequest("the server is shutting down")
        elif method == types.INITIALIZE and self._initialized:
            refusal = JsonRpcInvalidRequest("the server is initialized already")
        elif method != types.INITIALIZE and not self._initialized:
            refusal = JsonRpcServerNotInitialized("send `initialize` first")
        if refusal is None or method in (None, types.EXIT):
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=refusal.to_response_error())

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, Any]:
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None  # Every client speaks UTF-16.
        result = yield from super().lsp_initialize(params)
        self._initialized = True
        return result

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        # pygls splits lines at U+2028 too, so its copy of the text goes wrong. We keep our own.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)
