"""SASL's GSSAPI exchange (RFC 4752). kafka-python's own takes no credentials, and no deadline for the KDC."""

from kafka_headroom.kafka.auth.tickets import Tickets

_NO_SECURITY_LAYER = b"\x01\x00\x00\x00"  # Kafka leaves encryption to TLS


class GssapiExchange:
    """It has the methods of kafka-python's mechanisms."""

    def __init__(self, tickets: Tickets, host: str, deadline: float) -> None:
        self._tickets = tickets
        self._context, self._to_send = tickets.context_for(host, deadline)
        self._is_last = self._is_done = False

    def auth_bytes(self) -> bytes:
        return self._to_send

    def receive(self, answer: bytes) -> None:
        with self._tickets.explained():
            if self._is_last:
                self._is_done = True
            elif not self._context.complete:
                self._to_send = self._context.step(answer) or b""
            else:
                self._context.unwrap(answer)  # the layers on offer, signed by the broker
                self._to_send, self._is_last = self._context.wrap(_NO_SECURITY_LAYER, False).message, True

    def is_done(self) -> bool:
        return self._is_done

    def is_authenticated(self) -> bool:
        return self._is_done
