#include "tools/fleet/cause.h"

#include <libsoup/soup.h>

const char *cause_of_error(const GError *error) {
  if (error->domain == G_RESOLVER_ERROR)
    return "Unknown host: its name cannot be looked up";
  if (error->domain == G_TLS_ERROR)
    return "The TLS handshake failed; does this port take encrypted connections?";
  if (g_error_matches(error, SOUP_SESSION_ERROR, SOUP_SESSION_ERROR_TOO_MANY_REDIRECTS))
    return "The server redirects without end";
  if (error->domain != G_IO_ERROR)
    return "The answer is not HTTP; is this the right port?";
  switch (error->code) {
  case G_IO_ERROR_CONNECTION_REFUSED:
    return "The connection was refused; is this the right port?";
  case G_IO_ERROR_TIMED_OUT:
    return "The connection timed out: the host does not answer";
  case G_IO_ERROR_HOST_UNREACHABLE:
  case G_IO_ERROR_NETWORK_UNREACHABLE:
    return "The host is unreachable";
  case G_IO_ERROR_CONNECTION_CLOSED:
  case G_IO_ERROR_PARTIAL_INPUT:
    return "The host closed the connection";
  case G_IO_ERROR_CANCELLED:
    return "The connection failed";
  default:
    return error->message;
  }
}

static const char *meaning_of_status(guint status, gboolean has_password) {
  enum {
    RTSP_NOT_ENOUGH_BANDWIDTH = 453,
    RTSP_UNSUPPORTED_TRANSPORT = 461,
    TOO_MANY_REQUESTS = 429
  };
  switch (status) {
  case SOUP_STATUS_UNAUTHORIZED:
    return has_password ? "Wrong user name or password"
                        : "The camera asks for a user name and password";
  case SOUP_STATUS_FORBIDDEN:
    return "Access is forbidden; is the password or token wrong or expired?";
  case SOUP_STATUS_NOT_FOUND:
  case SOUP_STATUS_GONE:
    return "There is no such stream; is the path right?";
  case RTSP_UNSUPPORTED_TRANSPORT:
    return "The camera refuses this transport; rtsp is TCP, and rtspu is UDP";
  case RTSP_NOT_ENOUGH_BANDWIDTH:
  case TOO_MANY_REQUESTS:
  case SOUP_STATUS_SERVICE_UNAVAILABLE:
    return "The camera is busy or not ready; it may have too many viewers";
  default:
    return SOUP_STATUS_IS_SERVER_ERROR(status) ? "The server has a fault of its own"
                                               : "The camera rejects the request";
  }
}

char *cause_of_status(guint status, gboolean has_password) {
  return g_strdup_printf("%s (%u %s)", meaning_of_status(status, has_password), status,
                         soup_status_get_phrase(status));
}

#define REMEDY "; to trust it, give it as the setting \"certificate\""

const char *cause_of_certificate(GTlsCertificateFlags problems, gboolean trusts_another) {
  if (trusts_another)
    return "The camera's certificate is not the one in the setting \"certificate\"";
  if (problems & G_TLS_CERTIFICATE_UNKNOWN_CA)
    return "The camera's certificate is self-signed or from an unknown authority" REMEDY;
  if (problems & G_TLS_CERTIFICATE_BAD_IDENTITY)
    return "The camera's certificate is for another host" REMEDY;
  if (problems & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED))
    return "The camera's certificate has expired or is not valid yet" REMEDY;
  return "The camera's certificate is not valid";
}
