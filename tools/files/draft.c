#include "tools/files/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gst/results/log.h"
#include "tools/common/identity.h"
#include "tools/common/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static const Draft *_Atomic open_drafts[MAX_DRAFTS];

static void remove_files(const Draft *draft) {
  unlink(draft->path);
  rmdir(draft->folder);
}

static void on_signal(int number) {
  for (size_t i = 0; i < MAX_DRAFTS; i++)
    if (open_drafts[i])
      remove_files(open_drafts[i]);
  raise(number);
}

static void catch_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
    struct sigaction action;
    if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
      sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND},
                NULL);
  }
}

static void swap_open_draft(const Draft *from, const Draft *to) {
  size_t place = 0;
  while (place < MAX_DRAFTS && open_drafts[place] != from)
    place++;
  g_assert(place < MAX_DRAFTS);
  open_drafts[place] = to;
}

static gboolean refuse(const Draft *draft, GError **error) {
  return fail(error, "%s: %s", draft->name, g_strerror(errno));
}

/* The element then checks that the columns are the same. */
static gboolean copy_header(const Draft *draft, GError **error) {
  g_autoptr(FILE) old = fopen(draft->name, "re");
  g_autofree char *line = NULL;
  size_t room = 0;
  ssize_t length = old ? getline(&line, &room, old) : 0;
  return length <= 0 || g_file_set_contents(draft->path, line, length, error);
}

gboolean draft_is_descriptor(const char *name) {
  return g_str_has_prefix(name, "/dev/std") || g_str_has_prefix(name, "/dev/fd/") ||
         g_str_has_prefix(name, "/proc/self/fd/");
}

gboolean draft_is_stream(const char *name) {
  struct stat status;
  return draft_is_descriptor(name) ||
         (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

gboolean draft_start_over(const Draft *draft, GError **error) {
  if (!draft->folder)
    return TRUE;
  unlink(draft->path);
  return !draft->appends || !gst_npp_log_is_csv(draft->name) || copy_header(draft, error);
}

gboolean draft_open(Draft *draft, const char *name, gboolean appends, GError **error) {
  *draft = (Draft){g_strdup(name), .appends = appends};
  struct stat status;
  gboolean exists = name && stat(name, &status) == 0;
  if (exists && S_ISDIR(status.st_mode))
    return fail(error, "%s: This is a folder", name);
  if (!name || draft_is_stream(name)) {
    draft->path = g_strdup(name);
    return TRUE;
  }
  g_autofree char *target = identity_resolve(name);
  g_autofree char *parent = g_path_get_dirname(target);
  g_autofree char *folder = g_build_filename(parent, ".gst-nppstats-XXXXXX", NULL);
  if ((exists && access(name, W_OK) != 0) || !g_mkdtemp(folder))
    return refuse(draft, error);
  /* The name's ending chooses the format. */
  g_autofree char *file = g_path_get_basename(name);
  draft->path = g_build_filename(folder, file, NULL);
  draft->folder = g_steal_pointer(&folder);
  swap_open_draft(NULL, draft);
  catch_signals();
  return draft_start_over(draft, error);
}

gboolean draft_lacks_column(const Draft *draft, const char *word) {
  g_autofree char *header = NULL;
  return draft->folder && g_file_get_contents(draft->path, &header, NULL, NULL) &&
         !strstr(header, word);
}

static gboolean replace(const Draft *draft) {
  g_autofree char *target = identity_resolve(draft->name);
  struct stat old;
  if (stat(target, &old) == 0) {
    /* Only root can keep another's ownership. */
    G_GNUC_UNUSED int ignored = chown(draft->path, old.st_uid, old.st_gid);
    chmod(draft->path, old.st_mode);
  }
  return rename(draft->path, target) == 0;
}

static gboolean copy_lines(FILE *from, FILE *to, gboolean skips_first) {
  g_autofree char *line = NULL;
  size_t room = 0;
  for (ssize_t length; (length = getline(&line, &room, from)) > 0; skips_first = FALSE)
    if (!skips_first && fwrite(line, length, 1, to) != 1)
      return FALSE;
  return !ferror(from);
}

/* Under a lock, since several runs may share one log. A full disk takes all or nothing. */
static gboolean append(const Draft *draft) {
  g_autoptr(FILE) from = fopen(draft->path, "re");
  g_autoptr(FILE) to = from ? fopen(draft->name, "a+e") : NULL;
  struct stat old;
  char last = '\n';
  if (!to || setvbuf(to, NULL, _IONBF, 0) != 0 || flock(fileno(to), LOCK_EX) != 0 ||
      fstat(fileno(to), &old) != 0 ||
      (old.st_size > 0 && pread(fileno(to), &last, 1, old.st_size - 1) != 1))
    return FALSE;
  if ((last == '\n' || fputc('\n', to) != EOF) &&
      copy_lines(from, to, old.st_size > 0 && gst_npp_log_is_csv(draft->name)))
    return TRUE;
  int cause = errno;
  G_GNUC_UNUSED int ignored = ftruncate(fileno(to), old.st_size);
  errno = cause;
  return FALSE;
}

gboolean draft_commit(Draft *draft, GError **error) {
  return !draft->folder || (draft->appends ? append(draft) : replace(draft)) ||
         refuse(draft, error);
}

void draft_clear(Draft *draft) {
  if (draft->folder) {
    remove_files(draft);
    swap_open_draft(draft, NULL);
  }
  g_clear_pointer(&draft->name, g_free);
  g_clear_pointer(&draft->path, g_free);
  g_clear_pointer(&draft->folder, g_free);
}

void draft_reword(const Draft *draft, GError *error) {
  if (!draft->folder)
    return;
  GString *message = g_string_new(error->message);
  g_string_replace(message, draft->path, draft->name, 0);
  g_free(error->message);
  error->message = g_string_free(message, FALSE);
}
