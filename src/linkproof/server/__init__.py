"""The service: the API, the admin pages, the scheduler and the workers.

Like the store's, most of these modules can be imported only inside `store.database.opened()`.
"""
