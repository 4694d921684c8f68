/* A camera for the tests: rtsp-camera PORT PIPELINE [USER PASSWORD [CERTIFICATE KEY]] serves
 * /stream on loopback, and prints its port when it is ready. Port 0 is any free one. */
#include <gst/rtsp-server/rtsp-server.h>
#include <stdio.h>

static void require_password(GstRTSPServer *server, GstRTSPMediaFactory *factory, const char *user,
                             const char *password) {
  g_autoptr(GstRTSPAuth) auth = gst_rtsp_auth_new();
  g_autoptr(GstRTSPToken) token =
      gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, "viewer", NULL);
  gst_rtsp_auth_set_supported_methods(auth, GST_RTSP_AUTH_DIGEST);
  gst_rtsp_auth_add_digest(auth, user, password, token);
  gst_rtsp_server_set_auth(server, auth);
  gst_rtsp_media_factory_add_role(factory, "viewer", GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                  G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                  G_TYPE_BOOLEAN, TRUE, NULL);
}

static void require_tls(GstRTSPServer *server, const char *certificate_path, const char *key_path) {
  g_autoptr(GstRTSPAuth) auth = gst_rtsp_server_get_auth(server);
  g_autoptr(GTlsCertificate) certificate =
      g_tls_certificate_new_from_files(certificate_path, key_path, NULL);
  gst_rtsp_auth_set_tls_certificate(auth, certificate);
}

int main(int argc, char **argv) {
  g_return_val_if_fail(argc == 3 || argc == 5 || argc == 7, EXIT_FAILURE);
  gst_init(NULL, NULL);
  g_autoptr(GstRTSPServer) server = gst_rtsp_server_new();
  g_autoptr(GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points(server);
  GstRTSPMediaFactory *factory = gst_rtsp_media_factory_new();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  gst_rtsp_server_set_service(server, argv[1]);
  gst_rtsp_media_factory_set_launch(factory, argv[2]);
  gst_rtsp_media_factory_set_protocols(factory, GST_RTSP_LOWER_TRANS_TCP);
  if (argc >= 5)
    require_password(server, factory, argv[3], argv[4]);
  if (argc == 7)
    require_tls(server, argv[5], argv[6]);
  gst_rtsp_mount_points_add_factory(mounts, "/stream", factory);
  if (gst_rtsp_server_attach(server, NULL) == 0)
    return EXIT_FAILURE;

  printf("%d\n", gst_rtsp_server_get_bound_port(server));
  fflush(stdout);
  for (;;)
    g_main_context_iteration(NULL, TRUE);
}
