#include "tl-row-list.h"

struct _TlRowList {
    GObject parent_instance;
    guint length;
};

static GType get_item_type(GListModel *list G_GNUC_UNUSED)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list)
{
    return TL_ROW_LIST(list)->length;
}

static void *get_item(GListModel *list, guint position)
{
    return position < get_n_items(list) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(TlRowList, tl_row_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

static void tl_row_list_class_init(TlRowListClass *klass G_GNUC_UNUSED)
{
}

static void tl_row_list_init(TlRowList *self G_GNUC_UNUSED)
{
}

void tl_row_list_set_length(TlRowList *self, guint length)
{
    guint kept = MIN(self->length, length);
    guint n_removed = self->length - kept;
    self->length = length;
    if (n_removed > 0 || length > kept)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, n_removed, length - kept);
}
